// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An array of structs that only grows, at a fraction of their size, with any one readable at once.
 * In each block of rows, a 32-bit word takes only the bits in which it differs between them.
 */
#pragma once

#include "util/vec.h"

#define ROWS_PER_BLOCK 256
#define LARGEST_ROW 256

/* Empty when all but the first two members are zero. */
struct packed_rows {
	struct scope *scope;
	size_t row_size; /* a multiple of 4 */
	size_t count;
	VEC(struct row_block *) blocks;
	/* The rows that do not fill a block yet. */
	uint32_t *loose;
};

void rows_add(struct packed_rows *rows, const void *row);

/* Gives the first `size` bytes of a row, a multiple of 4. */
void rows_read(const struct packed_rows *rows, size_t number, void *row, size_t size);

/* Frees the block that ends with this row, if one does. Its rows must not be read again. */
void rows_free_through(struct packed_rows *rows, size_t number);
void rows_clear(struct packed_rows *rows);
