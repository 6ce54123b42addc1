// SPDX-License-Identifier: GPL-2.0-or-later
/* The packed storage for large backlogs, against plain arrays. */
#include "check.h"
#include "util/shelf_order.h"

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

TEST(shelf_finds_the_keys_of_a_page_in_any_order_with_one_slot_for_them)
{
	const uint32_t count = 40000, per_page = 16, stride = 7919;
	struct entry record;

	BOOT();

	struct shelf shelf = shelf_of(&kernel->scope, sizeof(record));

	for (uint32_t i = 0; i < count; i++) {
		shelf_put(&shelf, &(struct entry){ key_number(i), i });
		/* In the middle of a page. */
		if (i % 1001 == 0)
			shelf_index(&shelf);
	}
	shelf_index(&shelf);
	assert_in_range(shelf.clusters, count / per_page, count / per_page + count / 1000);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t number = i * stride % count;

		assert_false(shelf_take(&shelf, key_number(number) + 64, &record));
		assert_true(shelf_take(&shelf, key_number(number), &record));
		assert_int_equal(record.time, number);
		assert_false(shelf_take(&shelf, key_number(number), &record));
		if (i % 1000 == 0)
			shelf_index(&shelf);
	}
	assert_int_equal(shelf.count, 0);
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

	struct shelf_order *order = order_open(&shelf, time_of, sizeof(record));
	size_t *rows = scope_array(&kernel->scope, count, size_t), walked = 0;

	order_start(order, false);
	for (size_t row; order_next(order, &row); rows[walked++] = row) {
		rows_read(&shelf.rows, row, &record, sizeof(record));
		assert_true(record.key == key_number(row) && record.time >= previous);
		assert_false(seen[row]);
		seen[row] = true;
		previous = record.time;
	}
	assert_int_equal(walked, shelf.count);
	order_start(order, true);
	for (size_t row; order_next(order, &row);)
		assert_int_equal(row, rows[--walked]);
	assert_int_equal(walked, 0);
}
