// SPDX-License-Identifier: GPL-2.0-or-later
/* Every walk of the kernel's memory ends, whatever the memory holds. */
#include "check.h"

#include "target/list.h"

#define ROUNDS 400

static const char all_views[] = "rx tx events info state drops stats diagnose";

static uint64_t next_of(uint64_t node)
{
	return fake_get(kernel, node, 8);
}

TEST(list_that_loops_or_breaks_still_gives_its_entries)
{
	static const char *const lists[][2] = {
		{ "ftrace_events", "the list of trace events is damaged" },
		{ "ftrace_trace_arrays", "the list of trace instances is damaged" },
		{ "net_namespace_list", "the list of network namespaces is damaged" },
	};

	for (size_t i = 0; i < 2 * COUNT_OF(lists); i++) {
		BOOT(0);
		fake_instance(kernel, "first", 0);
		fake_enable_network(kernel);
		emit_send(100, 0, 1, "eth0", 60);
		fake_instance(kernel, "second", 0);

		uint64_t node = next_of(fake_lookup(kernel, lists[i / 2][0]));

		fake_put(kernel, node, 8, i % 2 ? node : 0x100);
		assert_has(run("tx"), lists[i / 2][1]);
		assert_has(kernel->output, "eth0, queue 0:\n    1 held by the driver");
	}
}

TEST(list_longer_than_its_bound)
{
	struct addresses entries = { 0 };
	struct warnings warnings = { 0 };

	BOOT(0);
	for (unsigned i = 0; i < 8; i++)
		fake_device(kernel, "dummy", 1);

	struct target target = fake_target(kernel);
	uint64_t head = fake_at(kernel, fake_lookup(kernel, "init_net"), "net.dev_base_head");

	warnings.scope = &kernel->scope;
	target_init(&target, &kernel->scope, &warnings);
	assert_true(list_collect(&target, head, DEV_LINK, 10, &entries));
	assert_int_equal(entries.count, 10);
	entries.count = 0;
	assert_false(list_collect(&target, head, DEV_LINK, 9, &entries));
	assert_int_equal(entries.count, 9);
}

TEST(list_bounds_admit_the_largest_machines)
{
	BOOT(.cpus = 8192, .ring_pages = 2);
	for (unsigned i = 0; i < 100000; i++)
		fake_device(kernel, "veth", 1);
	fake_device(kernel, "last", 1);
	emit_send(100, 8191, 1, "last", 60);
	assert_has(run("tx dev=last"), "last, queue 0:\n    1 held by the driver");
	assert_lacks(kernel->output, "warning");
}

TEST(list_of_cpus_with_an_absurd_count)
{
	/* The count is also what shows a byte order other than the host's. */
	BOOT(.big_endian = HOST_IS_BIG_ENDIAN);
	emit_numbered(0, 1, 5);
	fake_put(kernel, fake_lookup(kernel, "nr_cpu_ids"), 4, 0x7f7f7f7f);
	assert_string_equal(numbers_found(""), "1-5");
	assert_has(kernel->output, "the number of CPUs is unreadable");
}

/* A word that is not zero, and so is likely to be one that is read. */
static uint64_t random_word(uint64_t *seed)
{
	for (;;) {
		uint64_t address =
			kernel->base + UINT64_C(8) * random_below(seed, (uint32_t)kernel->used / 8);
		uint64_t word = fake_get(kernel, address, 8);

		if (word && word != UINT64_MAX)
			return address;
	}
}

TEST(lists_and_all_else_survive_words_overwritten_at_random)
{
	for (uint64_t round = 1; round <= ROUNDS; round++) {
		uint64_t seed = round;

		BOOT(.generation = round % 2 ? "6.12" : "3.10", .ring_pages = 2);
		emit_irq(100, 0, "eth0");
		emit_numbered(0, 1, 3);
		emit_send(5000, 1, 9, "eth0", 60);
		emit("6000 1 kfree_skb 2 NO_SOCKET @udp_rcv");
		fake_sync(kernel);
		for (unsigned i = 0; i < 8; i++) {
			uint64_t address = random_word(&seed);
			uint64_t values[] = { 0, UINT64_MAX, address, random_word(&seed),
					      fake_get(kernel, address, 8) ^
						      UINT64_C(1) << random_below(&seed, 64) };

			fake_put(kernel, address, 8, values[random_below(&seed, COUNT_OF(values))]);
		}
		assert_string_equal(row(run_json(all_views), "", "view"), all_views);
		assert_true(*run(all_views));
		assert_in_range(kernel->reads, 1, 1000000);
	}
}
