// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/packed_rows.h"

#define MOST_WORDS (LARGEST_ROW / 4)

/* A word that differs within a block. Its lowest `shift` bits do not, as in aligned addresses. */
struct column {
	uint8_t word, bits, shift;
};

/* After `least` come the columns, and then each row's bits for them. */
struct row_block {
	uint16_t column_count, bits_per_row;
	uint32_t least[];
};

static struct column measure_column(const uint32_t *loose, size_t words, size_t word,
				    uint32_t *least)
{
	/* Signed steps from the first row, so that -1 is near 0, and a counter may wrap. */
	int32_t lowest = 0, highest = 0;
	uint32_t changed = 0;

	for (size_t i = 1; i < ROWS_PER_BLOCK; i++)
		changed |= loose[i * words + word] ^ loose[word];
	*least = loose[word];
	if (!changed)
		return (struct column){ 0 };
	for (size_t i = 1; i < ROWS_PER_BLOCK; i++) {
		int32_t step = (int32_t)(loose[i * words + word] - loose[word]);

		lowest = step < lowest ? step : lowest;
		highest = step > highest ? step : highest;
	}
	*least += (uint32_t)lowest;

	uint8_t shift = (uint8_t)__builtin_ctz(changed);

	return (struct column){
		(uint8_t)word, (uint8_t)bit_length(((uint32_t)highest - (uint32_t)lowest) >> shift),
		shift
	};
}

static struct row_block *pack_block(struct scope *scope, const uint32_t *loose, size_t words)
{
	struct column columns[MOST_WORDS];
	uint32_t least[MOST_WORDS];
	size_t count = 0, bits_per_row = 0;

	for (size_t word = 0; word < words; word++) {
		columns[count] = measure_column(loose, words, word, &least[word]);
		bits_per_row += columns[count].bits;
		count += columns[count].bits != 0;
	}

	/* Bits are read and written 8 bytes at a time, which may reach past the last of them. */
	size_t size = sizeof(struct row_block) + 4 * words + count * sizeof(*columns) +
		      bits_per_row * ROWS_PER_BLOCK / 8 + 8;
	struct row_block *block = scope_alloc(scope, size, 1);
	unsigned char *next = (unsigned char *)(block->least + words);
	uint64_t pending = 0, pending_bits = 0;

	block->column_count = (uint16_t)count;
	block->bits_per_row = (uint16_t)bits_per_row;
	memcpy(block->least, least, 4 * words);
	memcpy(next, columns, count * sizeof(*columns));
	next += count * sizeof(*columns);
	for (const uint32_t *row = loose; row < loose + ROWS_PER_BLOCK * words; row += words) {
		for (const struct column *column = columns; column < columns + count; column++) {
			uint64_t step = (row[column->word] - least[column->word]) >> column->shift;

			pending |= step << pending_bits;
			pending_bits += column->bits;
			store_little_endian(next, pending);
			next += pending_bits / 8;
			pending >>= pending_bits / 8 * 8;
			pending_bits %= 8;
		}
	}
	return block;
}

void rows_add(struct packed_rows *rows, const void *row)
{
	const size_t words = rows->row_size / 4;

	if (!rows->loose)
		rows->loose = scope_resize(rows->scope, NULL, ROWS_PER_BLOCK, rows->row_size);
	memcpy(rows->loose + rows->count % ROWS_PER_BLOCK * words, row, rows->row_size);
	if (++rows->count % ROWS_PER_BLOCK)
		return;

	struct row_block *block = pack_block(rows->scope, rows->loose, words);

	*vec_push(rows->scope, &rows->blocks) = block;
}

void rows_read(const struct packed_rows *rows, size_t number, void *row, size_t size)
{
	const size_t words = rows->row_size / 4, place = number % ROWS_PER_BLOCK;

	if (number / ROWS_PER_BLOCK == rows->blocks.count) {
		memcpy(row, rows->loose + place * words, size);
		return;
	}

	const struct row_block *block = rows->blocks.items[number / ROWS_PER_BLOCK];
	const struct column *column = (const struct column *)(block->least + words);
	const struct column *end = column + block->column_count;
	size_t bit = place * block->bits_per_row;

	memcpy(row, block->least, size);
	for (; column < end && column->word < size / 4; bit += column++->bits) {
		uint64_t bits = load_uint((const char *)end + bit / 8, 8, HOST_IS_BIG_ENDIAN);
		uint64_t step = bits >> bit % 8 & ~(UINT64_MAX << column->bits);
		uint32_t value = block->least[column->word] + (uint32_t)(step << column->shift);

		memcpy((char *)row + sizeof(value) * column->word, &value, sizeof(value));
	}
}

void rows_free_through(struct packed_rows *rows, size_t number)
{
	if ((number + 1) % ROWS_PER_BLOCK)
		return;
	scope_free(rows->scope, rows->blocks.items[number / ROWS_PER_BLOCK]);
	rows->blocks.items[number / ROWS_PER_BLOCK] = NULL;
}

void rows_clear(struct packed_rows *rows)
{
	vec_each(block, &rows->blocks)
		scope_free(rows->scope, *block);
	scope_free(rows->scope, rows->blocks.items);
	scope_free(rows->scope, rows->loose);
	*rows = (struct packed_rows){ .scope = rows->scope, .row_size = rows->row_size };
}
