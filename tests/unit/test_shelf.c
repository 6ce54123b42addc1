// SPDX-License-Identifier: GPL-2.0-or-later
/* The packed storage for large backlogs, against plain arrays. */
#include "check.h"
#include "util/shelf.h"

#define MOST_WORDS (LARGEST_ROW / 4)

TEST(shelf_rows_give_back_every_bit)
{
	const size_t count = 5 * ROWS_PER_BLOCK + 7;
	uint64_t seed = 1;

	BOOT();
	for (size_t words = 1; words <= MOST_WORDS; words += 3) {
		struct packed_rows rows = { .scope = &kernel->scope, .row_size = 4 * words };
		uint32_t *plain = scope_array(&kernel->scope, count * words, uint32_t);
		uint32_t found[MOST_WORDS + 1];

		/* Columns of every width and alignment, some across the ends of the range. */
		for (size_t word = 0; word < words; word++) {
			uint32_t base = (random_below(&seed, 4) << 30) - random_below(&seed, 9);
			uint32_t bits = random_below(&seed, 36),
				 shift = random_below(&seed, 3) * 15;

			for (size_t row = 0; row < count; row++) {
				uint64_t step = random_below(&seed, 1 << 16) << 16 |
						random_below(&seed, 1 << 16);

				plain[row * words + word] =
					base + (uint32_t)(step % (UINT64_C(1) << bits) << shift);
			}
		}
		for (size_t row = 0; row < count; row++)
			rows_add(&rows, &plain[row * words]);
		for (size_t row = 0; row < count; row++) {
			size_t asked = row % 2 ? words : 1 + random_below(&seed, (uint32_t)words);

			found[asked] = 77;
			rows_read(&rows, row, found, 4 * asked);
			assert_memory_equal(found, &plain[row * words], 4 * asked);
			assert_int_equal(found[asked], 77);
		}
	}
}

struct entry {
	uint64_t key, time;
};

static uint64_t key_number(uint32_t number)
{
	return UINT64_C(0xffff888000000000) + UINT64_C(256) * number;
}

TEST(shelf_gives_each_record_back_once_and_does_not_grow_with_turnover)
{
	enum {
		KEYS = 3000
	};
	/* A bit for each of a key's records. */
	uint64_t held[KEYS] = { 0 }, seed = 1;
	struct entry record;

	BOOT();

	struct shelf shelf = shelf_of(&kernel->scope, sizeof(record));

	for (unsigned step = 0; step < 60000; step++) {
		uint32_t number = random_below(&seed, KEYS);
		uint64_t found = 0;

		while (shelf_take(&shelf, key_number(number), &record)) {
			assert_true(record.key == key_number(number) && !(found & record.time));
			found |= record.time;
		}
		assert_int_equal(found, held[number]);
		held[number] = 0;
		for (uint32_t i = random_below(&seed, 3); i--;) {
			record = (struct entry){ key_number(number), UINT64_C(1)
									     << (step + i) % 64 };
			held[number] |= record.time;
			shelf_put(&shelf, &record);
		}
		shelf_index(&shelf);
		assert_in_range(shelf.rows.count, shelf.count, 4 * KEYS);
	}
}

static uint64_t time_of(const void *record)
{
	return ((const struct entry *)record)->time;
}

TEST(shelf_sorts_all_that_was_not_taken)
{
	const uint32_t count = 100000;
	uint64_t seed = 1, previous = 0;
	struct entry record;

	BOOT();

	struct shelf shelf = shelf_of(&kernel->scope, sizeof(record));
	bool *seen = scope_array(&kernel->scope, count, bool);

	for (uint32_t i = 0; i < count; i++) {
		record = (struct entry){ key_number(i), i % 1000 == 1 ? NO_TIME
							: i % 7	      ? i + random_below(&seed, 50)
								: random_below(&seed, count) };
		shelf_put(&shelf, &record);
	}
	shelf_index(&shelf);
	for (uint32_t i = 0; i < count; i += 4)
		seen[i] = shelf_take(&shelf, key_number(i), &record);
	assert_int_equal(shelf.count, count - count / 4);

	const uint32_t *order = shelf_sort(&shelf, time_of, sizeof(record));

	for (size_t i = 0; i < shelf.count; i++) {
		rows_read(&shelf.rows, order[i], &record, sizeof(record));
		assert_true(record.key == key_number(order[i]) && record.time >= previous);
		assert_false(seen[order[i]]);
		seen[order[i]] = true;
		previous = record.time;
	}
}
