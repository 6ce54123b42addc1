// SPDX-License-Identifier: GPL-2.0-or-later
/* Damage costs only what it touched, and nothing is paired across it. */
#include "check.h"

#define WILD UINT64_C(0xdead000000000100)
#define RECORD_SIZE UINT64_C(36)

static struct fake_cpu *cpu;

/* Pages 0 to 4 of CPU 1 hold 1-113, 114-226, 227-339, 340-452 and 453-500. */
static void fill(bool big_endian)
{
	BOOT(.ring_pages = 8, .big_endian = big_endian);
	emit_numbered(1, 1, 500);
	fake_sync(kernel);
	cpu = &kernel->top->ring->cpus[1];
}

static uint64_t record_at(size_t page, size_t index)
{
	return cpu->circle[page].data + 16 + index * RECORD_SIZE;
}

static void assert_survives(const char *numbers, const char *warning)
{
	assert_string_equal(numbers_found(""), numbers);
	assert_has(warnings_of(run_json("events")), warning);
	assert_has(run("rx"), warning);
	assert_has(run("tx"), warning);
	assert_has(run("info"), warning);
}

/* The reader page is page 0 in a warning. */
static void assert_page_damage(const char *numbers, size_t page, const char *what)
{
	assert_survives(numbers,
			text_of("CPU 1 page %zu (0x%" PRIx64 ", %u events): %s", page + 1,
				fake_value(kernel, cpu->circle[page].node, "buffer_page.page"),
				cpu->circle[page].events, what));
}

TEST(damage_to_the_commit_word)
{
	static const uint64_t words[] = { 0, 36, 37, 4081, 0x7ffffff, UINT64_MAX };

	for (size_t i = 0; i < 2 * COUNT_OF(words); i++) {
		fill(i % 2);
		fake_put(kernel, cpu->circle[1].data + 8, 8, words[i / 2]);
		assert_page_damage("1-500", 1, "bad commit word");
	}
}

TEST(damage_is_not_seen_in_the_missed_events_bits)
{
	fill(false);
	fake_put(kernel, cpu->circle[1].data + 8, 8,
		 cpu->circle[1].written | ~UINT64_C(0x3fffffff));
	assert_string_equal(numbers_found(""), "1-500");
	assert_lacks(kernel->output, "CPU 1");
}

TEST(damage_to_a_commit_word_does_not_revive_overwritten_events)
{
	fill(false);
	emit_numbered(1, 501, 920);
	fake_sync(kernel);
	fake_put(kernel, cpu->circle[0].data + 8, 8, 113 * RECORD_SIZE);
	assert_survives("114-920", "bad commit word");
}

TEST(damage_to_a_record_length)
{
	static const uint32_t records[][2] = {
		{ 29 | 1 << 5, (uint32_t)-4 },
		{ 0, (uint32_t)-4 },
		{ 0, 0 },
		{ 0, 1 << 20 },
		{ 0, 34 },
	};

	for (size_t i = 0; i < COUNT_OF(records); i++) {
		fill(false);
		fake_put(kernel, record_at(1, 10), 4, records[i][0]);
		fake_put(kernel, record_at(1, 10) + 4, 4, records[i][1]);
		assert_page_damage("1-123 227-500", 1, "bad record length");
		assert_has(kernel->output, "CPU 1: found 397 events on 6 pages, but the kernel "
					   "counted 500");
	}
}

TEST(damage_inside_a_record)
{
	static const struct {
		size_t offset, size;
		uint32_t value;
		const char *warning;
	} cases[] = {
		{ 24, 4, 5 << 16 | 4000, "a string outside its record" },
		{ 24, 4, 0xffffU << 16 | 24, "a string outside its record" },
		{ 24, 4, 5 << 16, "a string outside its record" },
		{ 4, 2, 65535, "a record of no known event" },
	};

	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		fill(i % 2);
		fake_put(kernel, record_at(1, 10) + cases[i / 2].offset, cases[i / 2].size,
			 cases[i / 2].value);
		assert_page_damage("1-123 125-500", 1, cases[i / 2].warning);
	}
}

TEST(damage_to_a_whole_page)
{
	fill(false);
	memset(fake_bytes(kernel, cpu->circle[2].data), 0, 4096);
	assert_page_damage("1-226 340-500", 2, "reads as zeros");
	fill(false);
	fake_exclude(kernel, cpu->circle[0].data);
	assert_page_damage("114-500", 0, "unreadable");
	fill(false);
	fake_set(kernel, cpu->circle[4].node, "buffer_page.page", WILD);
	assert_page_damage("1-452", 4, "unreadable");
	fill(false);
	fake_set(kernel, cpu->circle[3].node, "buffer_page.page", cpu->circle[0].data);
	assert_page_damage("1-339 453-500", 3, "its time is out of order");
	fill(false);
	fake_put(kernel, cpu->circle[1].data, 8, UINT64_C(1) << 60);
	assert_page_damage("1-113 227-500", 1, "its time is out of order");
}

TEST(damage_to_a_time_inside_a_page)
{
	BOOT(.ring_pages = 8);
	cpu = &kernel->top->ring->cpus[1];
	emit_numbered(1, 1, 10);
	fake_ring_write(kernel, 1, 10500, RECORD_TIME_STAMP, NULL, 0);
	emit_numbered(1, 11, 500);
	fake_put(kernel, record_at(0, 10) + 4, 4, 0x7fffffff);
	fake_sync(kernel);
	assert_page_damage("1-10 114-500", 0, "a record's time is out of order");
}

TEST(damage_to_part_of_a_large_subbuffer)
{
	BOOT(.generation = "6.12");
	cpu = &fake_instance(kernel, "net", 2)->ring->cpus[1];
	fake_enable_network(kernel);
	emit_numbered(1, 1, 600);
	fake_exclude(kernel, cpu->circle[0].data + 8192);
	fake_sync(kernel);
	assert_page_damage("1-227 455-600", 0, "");
}

TEST(damage_to_the_page_list)
{
	fill(false);
	fake_put(kernel, cpu->circle[2].node, 8, cpu->circle[1].node);
	assert_survives("1-500",
			text_of("CPU 1: the page list is broken or loops after page 0x%" PRIx64,
				cpu->circle[2].data));
	fake_put(kernel, cpu->circle[2].node, 8, cpu->circle[2].node);
	assert_survives("1-500", "its back links led to the rest");
	fake_put(kernel, cpu->circle[0].node, 8, WILD);
	fake_put(kernel, cpu->circle[3].node + 8, 8, WILD);
	assert_survives("1-113 340-500", "pages behind it are lost");
}

TEST(damage_to_the_page_count_or_head_flag)
{
	fill(false);
	fake_set(kernel, cpu->address, "ring_buffer_per_cpu.nr_pages", UINT64_C(1) << 50);
	assert_survives("1-500", "CPU 1: the page count says 1125899906842624");
	fill(false);
	fake_put(kernel, cpu->circle[7].node, 8, cpu->circle[0].node);
	assert_survives("1-500", "CPU 1: no page is flagged as the head");
	emit_numbered(1, 501, 1100);
	fake_sync(kernel);
	fake_put(kernel, cpu->circle[1].node, 8, cpu->circle[2].node);
	assert_survives("227-1100",
			text_of("CPU 1: no page is flagged as the head; starting at page "
				"0x%" PRIx64,
				cpu->circle[2].data));
}

TEST(damage_is_not_seen_in_a_writer_that_was_cut_short)
{
	BOOT(.ring_pages = 3);
	cpu = &kernel->top->ring->cpus[1];
	emit_numbered(1, 1, 339);
	fake_sync(kernel);
	/* It has counted the head page as overrun, and not yet moved the head flag on. */
	fake_put(kernel, cpu->circle[2].node, 8, cpu->circle[0].node | 2);
	fake_set(kernel, cpu->address, "ring_buffer_per_cpu.overrun", 113);
	fake_set(kernel, cpu->address, "ring_buffer_per_cpu.committing", 1);
	fake_put(kernel, cpu->circle[2].data + 8, 8, 112 * RECORD_SIZE);
	assert_string_equal(numbers_found(""), "114-338");
	assert_lacks(kernel->output, "CPU 1");
}

/* Packet 1 is sent and 2 received before a stretch of CPU 1's events, and both are freed after. */
static void emit_around_filler(void)
{
	BOOT(.ring_pages = 8);
	cpu = &kernel->top->ring->cpus[1];
	emit_send(100, 0, 0xa001, "eth0", 60);
	emit("200 0 netif_receive_skb 0xa002 eth1 60");
	emit_numbered(1, 1, 300);
	emit("400000 0 consume_skb 0xa001\n"
	     "400010 0 consume_skb 0xa002");
	emit_send(500000, 0, 0xa001, "eth0", 61);
	emit("500100 0 consume_skb 0xa001");
	fake_sync(kernel);
}

static void assert_paired(const char *options, bool paired)
{
	const cJSON *json = run_json(text_of("rx tx cpu=0 %s", options));

	assert_string_equal(table(json, "packets", "len outcome"),
			    paired ? "60 freed\n61 freed\n" : "60 end_not_seen\n61 freed\n");
	assert_string_equal(row(json, "runs.0.packets.0", "end"), paired ? "consume_skb" : "-");
}

TEST(damage_on_one_cpu_stops_pairing_across_it_on_all)
{
	emit_around_filler();
	assert_paired("", true);
	fake_exclude(kernel, cpu->circle[1].data);
	assert_paired("", false);
	assert_paired("loose", true);

	emit_around_filler();
	fake_put(kernel, record_at(1, 5) + 4, 2, 65535);
	assert_paired("", false);

	emit_around_filler();
	emit_numbered(1, 301, 301);
	fake_consume(kernel, 1, 200);
	assert_paired("", false);
}

TEST(damage_to_the_reader_page_is_a_hole)
{
	emit_around_filler();
	/* A reader has taken the first page out of the circle, and nothing from the page yet. */
	fake_consume(kernel, 1, 1);
	cpu->read = cpu->reader.read = 0;
	assert_paired("", true);
	fake_set(kernel, cpu->address, "ring_buffer_per_cpu.reader_page", WILD);
	assert_paired("", false);
	assert_has(kernel->output, "CPU 1: the reader page");
}

TEST(damage_cuts_a_run)
{
	BOOT(.ring_pages = 8);
	emit_irq(100, 1, "eth0");
	emit_numbered(1, 1, 300);
	emit("400000 1 softirq_exit 3");
	fake_exclude(kernel, kernel->top->ring->cpus[1].circle[1].data);
	assert_string_equal(table(run_json("rx"), "runs", "irqs cut_start cut_end"), "1 - hole\n"
										     "0 hole -\n");
}

TEST(damage_to_one_cpu_leaves_the_others)
{
	fill(false);
	emit_numbered(0, 601, 610);
	fake_sync(kernel);
	fake_put(kernel, fake_value(kernel, kernel->top->ring->address, "trace_buffer.buffers") + 8,
		 8, WILD);
	assert_survives("601-610", "CPU 1: the page list of ring_buffer_per_cpu");
}

TEST(damage_that_zeroes_a_cpus_slot_is_not_taken_for_a_missing_cpu)
{
	for (unsigned machine = 0; machine < 4; machine++) {
		size_t word = machine & 1 ? 4 : 8;

		BOOT(.cpus = 70, .ring_pages = 2, .word_size = word, .big_endian = machine & 2);
		emit_send(100, 0, 1, "eth0", 60);
		emit("200 66 consume_skb 1");

		uint64_t table =
			fake_value(kernel, kernel->top->ring->address, "trace_buffer.buffers");
		uint64_t online = fake_define(
			kernel, word == 4 ? "cpu_online_bits" : "__cpu_online_mask", 16);

		fake_put(kernel, online + 8, word, 1 << 2);
		fake_put(kernel, table + 66 * word, word, 0);
		fake_put(kernel, table + 67 * word, word, 0);
		assert_has(run("tx"),
			   "CPU 66: the page list of ring_buffer_per_cpu 0x0 is unreadable");
		assert_has(kernel->output, "0 in driver, 1 end not seen");
		assert_lacks(kernel->output, "CPU 67");
	}
}

TEST(damage_in_many_places_is_counted)
{
	BOOT(.cpus = 300, .ring_pages = 2);
	for (unsigned number = 0; number < 300; number++) {
		emit_numbered(number, number + 1, number + 1);
		if (number)
			fake_exclude(kernel, kernel->top->ring->cpus[number].circle[0].data);
	}
	assert_survives("1-1", "there are more warnings than these");
	assert_int_equal(cJSON_GetArraySize(at(run_json("events"), "warnings")), MAX_WARNINGS + 1);
}

TEST(damage_is_not_seen_in_padding_that_voids_the_rest_of_a_page)
{
	for (unsigned big_endian = 0; big_endian < 2; big_endian++) {
		fill(big_endian);
		fake_put(kernel, record_at(1, 113), 4, big_endian ? 29U << 27 : 29);
		fake_put(kernel, record_at(1, 113) + 4, 4, UINT32_MAX);
		assert_string_equal(numbers_found(""), "1-500");
		assert_lacks(kernel->output, "CPU 1");
	}
}

TEST(damage_to_the_commit_word_under_a_writer_loses_that_page)
{
	fill(false);
	fake_set(kernel, cpu->address, "ring_buffer_per_cpu.committing", 1);
	fake_put(kernel, cpu->circle[4].data + 8, 8, 0x7ffffff);
	assert_page_damage("1-452", 4, "its records do not add up");
}
