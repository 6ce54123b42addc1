// SPDX-License-Identifier: GPL-2.0-or-later
/* The paths that only many CPUs, devices or packets take give the answers of the plain ones. */
#include "check.h"
#include "util/histogram.h"
#include "util/merge.h"

#define MAX_SEQUENCES 70
#define STEPS 40

static uint64_t random_of_any_size(uint64_t *seed)
{
	uint64_t bits = 0;

	for (int i = 0; i < 4; i++)
		bits = bits << 16 | random_below(seed, 1 << 16);
	return bits >> random_below(seed, 64);
}

/* Mostly small steps, with ties, steps back, leaps of up to centuries and an early end. */
static uint64_t next_time(uint64_t *seed, uint64_t time)
{
	switch (random_below(seed, STEPS)) {
	case 0:
		return NO_TIME;
	case 1:
		return time - min_u64(time, random_below(seed, 9));
	case 2:
	case 3:
		return time + min_u64(random_of_any_size(seed), NO_TIME - time - 1);
	default:
		return time + min_u64(random_below(seed, 3), NO_TIME - time - 1);
	}
}

TEST(scale_merge_always_picks_the_earliest_sequence_and_the_lowest_of_equals)
{
	uint64_t seed = 1, times[MAX_SEQUENCES] = { 0 };

	BOOT();
	for (size_t count = 0; count <= MAX_SEQUENCES; count++) {
		struct merge merge;

		merge_open(&kernel->scope, &merge, count);
		for (size_t i = 0; i < count; i++)
			merge.times[i] = times[i] = next_time(&seed, 5);
		for (merge_start(&merge); !merge.done; merge_advance(&merge, times[merge.first])) {
			size_t earliest = 0;

			for (size_t i = 1; i < count; i++)
				earliest = times[i] < times[earliest] ? i : earliest;
			assert_int_equal(merge.first, earliest);
			assert_true(times[earliest] != NO_TIME);
			times[earliest] = next_time(&seed, times[earliest]);
		}
		for (size_t i = 0; i < count; i++)
			assert_true(times[i] == NO_TIME);
	}
}

TEST(scale_histogram_rows_hold_every_value_after_each_one)
{
	uint64_t seed = 1, by_doubling[HISTOGRAM_MAX_ROWS] = { 0 };
	struct histogram_row rows[HISTOGRAM_MAX_ROWS];
	struct histogram histogram = { 0 };

	BOOT();
	for (uint64_t added = 1; added < (uint64_t)6 * HISTOGRAM_BATCH; added++) {
		/* The range widens both ways from batch to batch. */
		uint32_t reach = (uint32_t)min_u64(32, 1 + added / 10);
		uint64_t value = UINT64_MAX >> (32 - reach + random_below(&seed, 2 * reach));
		uint64_t total = 0;

		histogram_add(&kernel->scope, &histogram, value);
		by_doubling[bit_length(value)]++;
		for (size_t i = histogram_rows(&histogram, rows); i--; total += rows[i].count)
			assert_int_equal(rows[i].count, by_doubling[bit_length(rows[i].from)]);
		assert_int_equal(total, added);
	}
}

TEST(scale_rx_and_tx_together_print_what_each_does_alone)
{
	BOOT(.ring_pages = 60, .generation = "6.12");
	fake_define(kernel, "skb_defer_free_flush", 64);
	emit_send(100, 1, 4999, "eth0", 60);
	emit("200 1 consume_skb 4999 location=@skb_defer_free_flush+4");
	emit_irq(100, 0, "eth0");
	emit_numbered(0, 1, 1000);
	for (unsigned i = 1; i <= 1000; i++) {
		emit_send(UINT64_C(1000) * i, 1, 5000 + i % 300, "eth0", 60 + i);
		if (i % 7 && i < 900)
			emit("%u 1 %s %u", 1000 * i + 500, i % 5 ? "consume_skb" : "kfree_skb",
			     5000 + i % 300);
	}

	const char *rx = run("rx"), *tx = run("tx");

	assert_has(tx, "held by the driver");
	assert_has(tx, "the kernel deferred some frees");
	assert_string_equal(run("rx tx"), text_of("%s%s", rx, tx));
}

/* Names of 3 to 30 bytes, which differ at the start, in the middle or at the end. */
static const char *name_of_device(unsigned number)
{
	const char *padding = "abcdefghijklmnopqrstuvwxyz_";
	int length = (int)(number % 28), before = length * (int)(number % 3) / 2;

	return text_of("%.*s%03u%.*s", before, padding, number, length - before, padding);
}

TEST(scale_each_of_many_devices_keeps_its_own_counts)
{
	const unsigned devices = 700, cpus = 5;
	unsigned step = 0, found = 0;
	const cJSON *group;

	BOOT(.cpus = cpus, .ring_pages = 60);
	for (unsigned round = 0; round < 3; round++) {
		for (unsigned number = 0; number < devices; number++, step++) {
			const char *name = name_of_device(number);
			unsigned time = 10000 * (step + 1), cpu = step % cpus;

			emit_irq(time, cpu, name);
			emit("%u %u netif_receive_skb 1 %s 60", time + 31 + number, cpu, name);
			emit("%u %u softirq_exit 3", time + 2000, cpu);
			emit_send(time + 3000, cpu, 2, name, 60);
			emit("%u %u consume_skb 2", time + 3022 + number, cpu);
		}
	}
	cJSON_ArrayForEach(group, at(run_json("stats"), "stats"))
	{
		const char *name = at(group, "dev")->valuestring;
		unsigned number = (unsigned)strtoul(name + strcspn(name, "0123456789"), NULL, 10);

		assert_string_equal(name, name_of_device(number));
		assert_string_equal(row(group, "stages",
					"softirq_to_receive.count softirq_to_receive.p50_ns "
					"driver.count driver.p50_ns"),
				    text_of("3 %u 3 %u", number + 1, number + 2));
		found++;
	}
	assert_int_equal(found, devices);
}

static void emit_served(unsigned time, unsigned cpu, const char *irq, const char *dev)
{
	emit_irq(time, cpu, irq);
	emit("%u %u napi_poll %s 0 64", time + 100, cpu, dev);
	emit("%u %u softirq_exit 3", time + 200, cpu);
}

static void emit_never_run(unsigned time, unsigned cpu, const char *irq)
{
	emit("%u %u irq_handler_entry 30 %s", time, cpu, irq);
	emit("%u %u softirq_raise 3", time + 10, cpu);
	emit("%u %u irq_handler_exit 30 1", time + 20, cpu);
}

static const char *runs_of_each_device(void)
{
	return table(run_json("stats"), "stats",
		     "dev stages.irq_to_softirq.count stages.irq_to_softirq.unfinished");
}

TEST(scale_stats_puts_a_softirq_that_never_ran_down_to_the_device_last_served)
{
	for (unsigned cpu = 0; cpu < 2; cpu++) {
		BOOT();
		emit_served(1000, !cpu, "virtio0-input", "eth0");
		emit_never_run(2000, cpu, "virtio0-input");
		assert_string_equal(runs_of_each_device(), "eth0 1 1\n");

		BOOT();
		emit_served(1000, cpu, "virtio0-input", "eth0");
		emit_served(2000, !cpu, "virtio0-input", "ens3");
		emit_never_run(3000, cpu, "virtio0-input");
		emit_served(4000, !cpu, "virtio0-input", "eth0");
		assert_string_equal(runs_of_each_device(), "ens3 1 1\neth0 2 0\n");

		BOOT();
		emit_never_run(1000, cpu, "virtio0-input");
		emit_served(2000, !cpu, "virtio0-input", "eth0");
		assert_string_equal(runs_of_each_device(), "eth0 1 0\nvirtio0-input 0 1\n");
	}
}

TEST(scale_stats_finds_the_device_of_any_number_of_runs_without_a_poll)
{
	BOOT(.ring_pages = 400);
	fake_never_enable(kernel, "softirq_exit");
	emit_served(1000, 1, "virtio0-input", "eth0");
	for (unsigned i = 0; i < 5000; i++)
		emit_irq(10000 + 1000 * i, 0, "virtio0-input");
	assert_string_equal(runs_of_each_device(), "eth0 5001 0\n");
}

TEST(scale_stats_shows_the_earliest_of_equally_slow_packets)
{
	BOOT();
	for (unsigned i = 1; i <= 6; i++)
		emit_served(1000 * i, i % 2, "eth0", "eth0");
	assert_string_equal(
		table(run_json("stats"), "stats.0.stages.irq_to_softirq.slowest", "time cpu"),
		"0.000001000 1\n0.000002000 0\n0.000003000 1\n");
}

TEST(scale_runs_are_in_time_order_when_one_begins_inside_an_interrupt)
{
	for (unsigned padding = 0; padding < 3; padding++) {
		BOOT();
		emit("10 0 softirq_entry 3");
		for (unsigned i = 0; i < padding; i++)
			emit("%u 0 napi_poll eth0 0 64", 20 + i);
		emit("100 0 softirq_exit 3");
		emit("200 0 irq_handler_entry 30 eth0");
		emit("210 0 napi_poll eth0 0 0");
		emit("220 0 softirq_raise 3");
		emit("230 0 irq_handler_exit 30 1");
		assert_string_equal(table(run_json("rx"), "runs", "time"),
				    "0.000000010\n0.000000200\n0.000000210\n");
	}
}

TEST(scale_a_missing_symbol_is_not_searched_for_again_on_each_cpu)
{
	BOOT(.cpus = 2);
	run("state");

	uint64_t on_two = kernel->symbols_missed;

	assert_true(on_two > 0);
	BOOT(.cpus = 50);
	run("state");
	assert_int_equal(kernel->symbols_missed, on_two);
}

TEST(scale_durations_round_into_the_next_unit)
{
	static const struct {
		uint64_t ns;
		const char *text;
	} cases[] = { { 0, "0 ns" },
		      { 999, "999 ns" },
		      { 1000, "1.0 us" },
		      { 99949, "99.9 us" },
		      { 99950, "100 us" },
		      { 999499, "999 us" },
		      { 999500, "1.0 ms" },
		      { 7250000000, "7.3 s" },
		      { 999000000000, "999 s" },
		      { 1200000000000, "20.0 min" },
		      { 9000000000000, "2.5 h" },
		      { NO_TIME - 1, "213504.0 days" },
		      { NO_TIME, "unknown" } };

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(format_duration(cases[i].ns).text, cases[i].text);
}
