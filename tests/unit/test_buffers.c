// SPDX-License-Identifier: GPL-2.0-or-later
/* Every kind of buffer and clock. On the default machine, 113 numbered packets fill a page. */
#include "check.h"

#include "ftrace/page.h"

TEST(buffer_wrapped_on_every_layout_and_machine)
{
	unsigned machine = 0;

	for (const struct fake_generation *era = fake_generations; era->name; era++, machine++) {
		BOOT(.generation = era->name, .big_endian = machine & 1,
		     .word_size = machine & 2 ? 4 : 8, .page_size = machine % 5 ? 4096 : 65536,
		     .ring_pages = 3);

		unsigned count = (unsigned)kernel->machine.page_size / 8;

		emit_numbered(1, 1, count);

		uint64_t first = kernel->top->ring->cpus[1].overrun + 1;

		assert_true(first > 1);
		assert_string_equal(numbers_found(""), text_of("%" PRIu64 "-%u", first, count));
		assert_string_equal(
			warnings_of(run_json("info")),
			text_of("the buffer wrapped: all CPUs are covered from 0.%06" PRIu64
				" on; nothing is paired outside that time\n",
				first));
	}
}

TEST(buffer_holds_what_the_writer_left_at_every_fill)
{
	uint64_t seed = 1;

	for (unsigned round = 0; round < 60; round++) {
		BOOT(.ring_pages = 2 + round % 3);

		const struct fake_cpu *cpu = &kernel->top->ring->cpus[0];

		for (unsigned written = 0, turn = 0; turn < 4; turn++) {
			unsigned more = 1 + random_below(&seed, 300);

			if (random_below(&seed, 2))
				fake_consume(kernel, 0, random_below(&seed, 250));
			emit_numbered(0, written + 1, written + more);
			written += more;

			const cJSON *json = run_json("info");

			assert_string_equal(row(json, "buffers.0.cpus.0", "events bad_pages last"),
					    text_of("%" PRIu64 " 0 0.%06u000",
						    written - cpu->overrun - cpu->read, written));
			assert_lacks(warnings_of(json), "CPU 0");
		}
	}
}

TEST(buffer_with_an_old_reader_page)
{
	BOOT(.ring_pages = 2);
	emit_numbered(0, 1, 150);
	fake_consume(kernel, 0, 10);
	assert_string_equal(numbers_found(""), "11-150");
	emit_numbered(0, 151, 500);
	assert_string_equal(numbers_found(""), "11-113 340-500");
	assert_string_equal(row(run_json("info"), "buffers.0", "covered_from"), "0.000340000");
}

TEST(buffer_with_overwrite_off)
{
	BOOT(.ring_pages = 2);
	kernel->top->ring->overwrite = false;
	emit("500 1 net_dev_queue 0xa000 eth0 60");
	emit_numbered(0, 1, 300);
	emit("900000 1 softirq_raise 1");

	const cJSON *json = run_json("tx");

	assert_has(warnings_of(json),
		   "CPU 0: overwrite was off, and the newest 74 events were lost");
	assert_has(warnings_of(json), "covered from 0.000000 to 0.000226 only");
	assert_string_equal(table(json, "packets", "outcome"), "end_not_seen\n");
}

TEST(buffer_record_types)
{
	for (unsigned machine = 0; machine < 4; machine++) {
		char name[201] = "";

		BOOT(.big_endian = machine & 1, .word_size = machine & 2 ? 4 : 8);
		memset(name, 'x', sizeof(name) - 1);
		emit("1.0 0 consume_skb 1\n"
		     "1.0 0 consume_skb 2\n"
		     "9.5 0 irq_handler_entry 3 %s",
		     name);
		fake_ring_write(kernel, 0, 9500000100, RECORD_PADDING, name, 16);
		emit("9.6 0 consume_skb 4");
		fake_ring_write(kernel, 0, 77 * NS_PER_SEC, RECORD_TIME_STAMP, NULL, 0);
		emit("77.000000005 0 net_dev_xmit 5 eth0 4000000000 -12");

		const cJSON *json = run_json("events");

		assert_string_equal(table(json, "events", "time"), "1.000000000\n1.000000000\n"
								   "9.500000000\n9.600000000\n"
								   "77.000000005\n");
		assert_string_equal(row(json, "events", "0.fields.skbaddr 1.fields.skbaddr"),
				    "0x1 0x2");
		assert_string_equal(row(json, "events.2.fields", "name"), name);
		assert_string_equal(row(json, "events.4.fields", "len rc"), "4000000000 -12");
		assert_string_equal(warnings_of(json), "");
	}
}

TEST(buffer_of_an_instance_with_large_subbuffers)
{
	BOOT(.generation = "6.12", .ring_pages = 2);
	fake_instance(kernel, "net", 2);
	fake_enable_network(kernel);
	emit_numbered(0, 1, 1000);
	assert_string_equal(numbers_found(""), "455-1000");
	assert_string_equal(table(run_json("info"), "buffers", "instance chosen subbuffer_bytes"),
			    "global no 4096\n"
			    "net yes 16384\n");
}

TEST(buffer_choice_among_instances_and_snapshots)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit_numbered(0, 1, 5);
		fake_instance(kernel, "busy", 0);
		fake_enable_network(kernel);
		emit_numbered(0, 11, 30);
		fake_snapshot(kernel);
		emit_numbered(0, 41, 50);
		assert_string_equal(numbers_found(""), "41-50");
		assert_has(kernel->output, "reading instance busy; network events are also in: "
					   "instance=global, instance=busy snapshot");
		assert_string_equal(numbers_found("instance=global"), "1-5");
		assert_string_equal(numbers_found("snapshot"), "11-30");
		assert_string_equal(run("instance=bussy"),
				    "netdev_times: this dump has no instance bussy; it has: "
				    "instance=global, instance=busy, instance=busy snapshot\n");
	}
}

TEST(buffer_whose_events_were_switched_off_before_the_dump)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit_send(100, 0, 1, "eth0", 60);
		emit("200 0 consume_skb 1");
		vec_each(format, &kernel->formats)
			fake_enable(kernel, (*format)->name, false);
		assert_string_equal(table(run_json("tx"), "packets", "driver_ns outcome"),
				    "80 freed\n");
	}
}

TEST(buffer_of_an_earlier_boot_is_named_and_not_read)
{
	static const char *const generations[] = { "6.12", "7.2" };

	for (size_t i = 0; i < COUNT_OF(generations); i++) {
		BOOT(.generation = generations[i]);
		emit_numbered(0, 1, 2);

		struct fake_instance *boot = fake_instance(kernel, "boot_mapped", 0);

		fake_enable_network(kernel);
		emit_numbered(0, 1, 500);
		boot->ring->cpus[0].touched = 0;
		fake_set(kernel, boot->address, "trace_array.range_addr_start", 0x10000000);
		fake_set(kernel, boot->address, "trace_array.flags",
			 fake_lookup(kernel, "TRACE_ARRAY_FL_LAST_BOOT"));
		assert_string_equal(numbers_found(""), "1-2");
		assert_has(run("rx instance=boot_mapped"), "holds the events of an earlier boot");
		assert_lacks(kernel->output, "netif_receive_skb");
	}
}

TEST(buffer_of_a_live_system_is_read_afresh)
{
	BOOT(0);
	kernel->live = true;
	emit_numbered(0, 1, 5);
	assert_string_equal(numbers_found(""), "1-5");
	assert_has(kernel->output, "this live system is still recording");
	emit_numbered(0, 6, 300);
	assert_string_equal(numbers_found(""), "1-300");
}

TEST(buffer_of_a_cpu_that_was_never_online)
{
	BOOT(.cpus = 3);
	emit_numbered(2, 1, 5);
	fake_put(kernel, fake_value(kernel, kernel->top->ring->address, "trace_buffer.buffers") + 8,
		 8, 0);
	assert_string_equal(table(run_json("info"), "buffers.0.cpus", "cpu events"), "0 0\n2 5\n");
	assert_lacks(run("rx"), "warning");
}

TEST(buffer_ticks_are_never_printed_as_time)
{
	static const char *const clocks[] = { "counter", "uptime", "x86-tsc" };
	static const char *const views[] = { "rx", "tx", "events", "drops", "info" };

	for (size_t i = 0; i < COUNT_OF(clocks) * COUNT_OF(views); i++) {
		BOOT(.generation = i % 2 ? "3.10" : "6.12", .word_size = i % 4 < 2 ? 4 : 8);
		fake_clock(kernel, clocks[i / COUNT_OF(views)]);
		emit_irq(1000, 0, "eth0");
		emit_send(1100, 0, 1, "eth0", 60);
		emit("1200 0 consume_skb 1\n"
		     "1300 0 net_dev_queue 2 eth0 60\n"
		     "1400 0 kfree_skb 3 NO_SOCKET @udp_rcv");

		const char *text = run(views[i % COUNT_OF(views)]);

		assert_has(text, text_of("the trace clock is %s, which counts ticks",
					 clocks[i / COUNT_OF(views)]));
		assert_has(text, "0ticks");
		assert_lacks(text, "sec");
		assert_lacks(text, "0.0000");
		assert_lacks(text, " ns");
	}
	assert_string_equal(
		row(run_json("tx"), "packets.0", "time time_ticks driver_ns driver_ticks"),
		"- 1100 - 80");
	assert_string_equal(table(run_json("tx since=1200"), "packets", "time_ticks"), "1300\n");
	assert_has(run("tx slower=1ms"), "counts ticks, so last= and slower= cannot be used");
	fake_clock(kernel, "mono");
	assert_has(run("tx"), "0.000080msec");
}

static void assert_problem(const char *cause)
{
	static const char *const views[] = { "", "rx", "tx" };

	for (size_t i = 0; i < COUNT_OF(views); i++) {
		assert_has(run(views[i]), cause);
		assert_ptr_equal(strchr(kernel->output, '\n') + 1, strchr(kernel->output, '\0'));
		assert_int_equal(kernel->status, STATUS_ERROR);
		assert_has(row(run_json(views[i]), "", "error"), cause);
	}
}

TEST(buffer_with_nothing_to_chart_says_why)
{
	BOOT(0);
	assert_problem("is empty: it was cleared, or no packet passed");
	fake_set(kernel, kernel->top->ring->address, "trace_buffer.record_disabled", 1 << 20);
	assert_problem("tracing_on was 0");
	emit("100 0 softirq_raise 1");
	assert_problem("holds 1 event but no network events");
	emit_numbered(0, 1, 300);
	fake_consume(kernel, 0, 301);
	assert_problem("was drained");

	BOOT(0);
	vec_each(format, &kernel->formats)
		fake_never_enable(kernel, (*format)->name);
	assert_problem("no network tracepoint was enabled");
	fake_rename(kernel, "buffer_page.page", "renamed");
	assert_problem("the debug info has none of: buffer_page.page");
	fake_undefine(kernel, "global_trace");
	assert_problem("built without event tracing");
}

TEST(buffer_of_a_large_machine)
{
	BOOT(.cpus = 256, .ring_pages = 2, .big_endian = true);
	for (unsigned i = 1; i <= 5000; i++)
		fake_device(kernel, text_of("veth%u", i), 1);
	for (unsigned number = 1; number <= 1000; number++)
		emit_numbered(number * 37 % 256, number, number);
	assert_string_equal(numbers_found(""), "1-1000");
	emit_send(2000000, 255, 1, "veth5000", 60);
	assert_has(run("tx dev=veth5000 cpu=255"), "1 in driver");
}
