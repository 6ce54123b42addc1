// SPDX-License-Identifier: GPL-2.0-or-later
/* Running out of memory, and being cancelled, at every point of a command. */
#include "check.h"

/* The allocation that fails, counting down; 0 for none. */
static uint64_t failing_in;

static bool should_fail(void)
{
	return failing_in && !--failing_in;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size)
{
	return should_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return should_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
	return should_fail() ? NULL : __real_realloc(memory, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static const char *const commands[] = { "rx tx dev=eth*", "events info json",
					"state drops stats diagnose" };

static void emit_traffic(void)
{
	BOOT(.ring_pages = 4);
	emit_irq(100, 0, "eth0");
	emit_numbered(0, 1, 250);
	emit_send(300000, 1, 900, "eth0", 60);
	emit("400000 1 kfree_skb 2 NO_SOCKET @udp_rcv");
}

/* The first three are made by the caller of command_run. */
#define FIRST_OWN_ALLOCATION 4

TEST(memory_may_run_out_at_any_allocation)
{
	emit_traffic();
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		const char *whole = run(commands[i]);
		uint64_t allocation = FIRST_OWN_ALLOCATION;

		for (;; allocation += 1 + allocation / 200) {
			failing_in = allocation;
			fake_run(kernel, commands[i]);
			if (failing_in)
				break;
			assert_has(kernel->output, "out of memory; the output is incomplete\n");
			assert_int_equal(kernel->status, STATUS_ERROR);
		}
		failing_in = 0;
		assert_true(allocation > 100);
		assert_string_equal(kernel->output, whole);
	}
}

TEST(memory_is_freed_and_nothing_misleading_printed_after_a_cancel)
{
	emit_traffic();
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		kernel->cancel_at = 0;

		const char *whole = run(commands[i]);

		for (uint64_t poll = kernel->polls; poll; poll--) {
			kernel->cancel_at = poll;
			fake_run(kernel, commands[i]);
			assert_true(starts_with(whole, kernel->output));
			assert_int_equal(kernel->status, STATUS_ERROR);
		}
	}
}

TEST(memory_reads_stop_soon_after_a_cancel)
{
	BOOT(.ring_pages = 100);
	emit_numbered(0, 1, 10000);
	run("rx");
	assert_true(kernel->polls > 2 * 10000 / 113);

	uint64_t all_reads = kernel->reads;

	kernel->cancel_at = kernel->polls - 150;
	run("rx");
	assert_in_range(kernel->reads, 1, all_reads - 150);
}

static bool cancel_once_printing(void *total, const char *bytes, size_t size)
{
	(void)bytes;
	if (!kernel->cancel_at)
		kernel->cancel_at = kernel->polls + 1;
	*(size_t *)total += size;
	return true;
}

TEST(memory_of_many_cpus_is_not_worked_through_after_a_cancel)
{
	static const char *const views[] = { "events", "rx" };

	BOOT(.cpus = 200, .ring_pages = 2);
	for (unsigned i = 0; i < 200 * 50; i++)
		emit("%u %u napi_poll eth0 0 64", i, i % 200);
	for (size_t i = 0; i < COUNT_OF(views); i++) {
		size_t whole = strlen(run(views[i]));
		size_t printed = 0;

		fake_run_to(kernel, views[i], cancel_once_printing, &printed);
		assert_in_range(printed, 1, whole / 3);
		kernel->cancel_at = 0;
	}
}
