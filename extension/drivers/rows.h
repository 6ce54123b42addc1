// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading by a driver's rows. driver.h has their syntax. */
#pragma once

#include "drivers/driver.h"

/* The object has no type if `row` is NULL, or the types have none of its paths. */
struct object row_find(const struct reading *reading, const char *row, uint64_t slot);

static inline struct object row_object(const struct reading *reading, unsigned row, uint64_t slot)
{
	return row_find(reading, reading->layout->rows[row], slot);
}

static inline struct maybe row_maybe(const struct reading *reading, unsigned row, uint64_t slot)
{
	return object_number(row_object(reading, row, slot));
}

/* For what a ring cannot be read without: these note what is missing or unreadable, and give 0. */
uint64_t row_number(struct reading *reading, unsigned row, uint64_t slot);
uint64_t row_location(struct reading *reading, unsigned row, uint64_t slot);
/* What a device wrote there, in its own byte order. */
uint64_t row_bits(struct reading *reading, unsigned row, uint64_t slot, struct bits bits);

/* Of the terms that the types have. Unknown unless each is known. An array counts in full. */
struct maybe row_sum(const struct reading *reading, const char *row);
/* The term after this one in a row with commas, or NULL. */
const char *row_next_term(const char *row);

/* The first of a flag's spellings that is an enumerator. `name` gets that spelling. */
struct maybe flag_enumerator(const struct reading *reading, const struct flag *flag,
			     const char **name);
/* Adds those that are set to the device's hardware. */
void flags_read(const struct reading *reading, const struct flag *flags);

struct maybe bits_read(struct target *target, uint64_t entry, struct bits bits);
/* `index` is taken modulo the size. 0 if the entry has no known address. */
uint64_t entry_address(const struct reading *reading, const struct entries *entries,
		       uint64_t index);
/* Notes an entry that is not in the dump, and gives 0 for it. */
uint64_t entry_bits(struct reading *reading, const struct entries *entries, uint64_t index,
		    struct bits bits);
