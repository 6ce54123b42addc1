// SPDX-License-Identifier: GPL-2.0-or-later
/* What the recorder leaves in a dump: its kinds of freeze and its marks; and the script for it. */
#include "check.h"

#define RING_OFF (1 << 20)

static void start_recorder(void)
{
	BOOT(.generation = "rhel8");
	fake_event(kernel, "ftrace", "print", "unsigned long ip:w, char buf:0", "");
	fake_instance(kernel, "netdev_times", 0);
	fake_enable_network(kernel);
	emit_send(NS_PER_SEC, 0, 0xa, "eth0", 60);
}

static void mark(unsigned seconds, const char *text)
{
	struct fake_record record;

	fake_enable(kernel, "print", true);
	fake_record_begin(kernel, &record, "print");
	fake_record_text(&record, "buf", text_of("netdev-times-record: %s\n", text));
	fake_record_write(&record, 0, seconds * NS_PER_SEC);
	fake_never_enable(kernel, "print");
}

static void stop_ring(uint64_t record_disabled)
{
	fake_set(kernel, kernel->instance->ring->address, "trace_buffer.record_disabled",
		 record_disabled);
}

static void disable_events_but(const char *spared, bool spent)
{
	vec_each(format, &kernel->formats)
		if (kernel->instance->enabled.items[format - kernel->formats.items] &&
		    !same_text((*format)->name, "net_dev_xmit_timeout") &&
		    !same_text((*format)->name, spared))
			fake_timeout_trigger(kernel, (*format)->name, "name == \"eth0\"", spent);
}

static const char *info(const char *columns)
{
	return row(run_json("info instance=netdev_times"), "buffers.0", columns);
}

TEST(timeout_that_disabled_the_events_ends_the_trace)
{
	static const char *const views[] = { "tx", "rx", "stats", "events", "diagnose" };

	start_recorder();
	emit("2.0 0 net_dev_xmit_timeout eth0 1");
	emit_send(4 * NS_PER_SEC, 0, 0xb, "eth0", 60);
	emit("5.0 0 net_dev_xmit_timeout eth1 2");
	emit("6.0 0 net_dev_xmit_timeout eth0 3");
	disable_events_but(NULL, true);
	emit("60.0 1 net_dev_xmit_timeout eth0 4");
	mark(61, "frozen: transmit timeout");
	for (int watcher_came = 0; watcher_came < 2; watcher_came++) {
		assert_has(info("recording frozen_by"),
			   "no net_dev_xmit_timeout on eth0 queue 3 at 6.000000");
		assert_has(run("info instance=netdev_times"), "from 1.000000 to 6.000000\n");
		assert_lacks(kernel->output, "now off");
		for (size_t i = 0; i < COUNT_OF(views); i++) {
			assert_lacks(run(views[i]), "not known to be on");
			assert_lacks(kernel->output, "are covered from");
		}
		stop_ring(RING_OFF);
	}
}

TEST(disabling_is_no_freeze_until_it_has_stopped_every_event)
{
	start_recorder();
	disable_events_but(NULL, false);
	assert_has(info("recording frozen_by"), "yes -");

	start_recorder();
	disable_events_but("napi_poll", true);
	assert_has(info("recording frozen_by"), "yes -");
	assert_has(run("tx"), "not known to be on");
}

TEST(disabling_timeout_that_left_no_record)
{
	start_recorder();
	disable_events_but(NULL, true);
	mark(9, "counters: eth0 netns=1 ifindex=2");
	assert_has(info("frozen_by"), "not in the buffer");
	assert_has(run("info instance=netdev_times"), "from 1.000000 to 1.000000\n");
}

TEST(each_cause_of_a_freeze_is_named)
{
	start_recorder();
	stop_ring(RING_OFF);
	assert_has(info("frozen_by"), "tracing_on was set to 0");
	mark(3, "frozen: on request");
	assert_has(info("frozen_by"), "the recorder's freeze command at 3.000000");
	mark(5, "frozen: silent stall on eth0 queue 2");
	assert_has(info("frozen_by"), "watcher at 5.000000: silent stall on eth0 queue 2");
	fake_timeout_trigger(kernel, NULL, NULL, true);
	emit("7.0 0 net_dev_xmit_timeout eth0 1");
	assert_has(info("frozen_by"), "net_dev_xmit_timeout on eth0 queue 1 at 7.000000");
}

TEST(reader_that_paused_the_buffer_is_not_a_cpumask)
{
	start_recorder();
	stop_ring(1);
	for (uint32_t cpu = 0; cpu < 2; cpu++)
		fake_set(kernel, kernel->instance->ring->cpus[cpu].address,
			 "ring_buffer_per_cpu.record_disabled", 1);
	assert_has(info("frozen_by"), "a reader of the file `trace` had paused");
	assert_has(run("tx"), "had paused the buffer, so events after 1.000000 are missing");
	assert_lacks(kernel->output, "tracing_cpumask");

	stop_ring(RING_OFF + 1);
	assert_lacks(run("tx"), "paused");
	assert_lacks(kernel->output, "tracing_cpumask");

	fake_set(kernel, kernel->instance->ring->cpus[1].address,
		 "ring_buffer_per_cpu.record_disabled", 2);
	assert_has(run("tx"), "CPU 1: not traced at the dump");
	assert_lacks(kernel->output, "CPU 0: not traced");
}

TEST(events_of_a_device_include_its_marks)
{
	start_recorder();
	fake_device(kernel, "eth1", 1);
	mark(2, "counters: eth0 netns=4026531840 ifindex=2 rx_missed_errors=520(+20)");
	mark(3, "counters: eth1 netns=4026531840 ifindex=3 tx_packets=9(+1)");
	mark(4, "stall: eth0 netns=4026531840 ifindex=2 queue=2 for_ms=3200");
	mark(5, "frozen: silent stall on eth0 queue 2");
	mark(6, "frozen: on request");
	mark(7, "counters: ");
	assert_has(run("events dev=eth0"), "rx_missed_errors=520(+20)\n");
	assert_has(kernel->output, "for_ms=3200");
	assert_has(kernel->output, "silent stall");
	assert_lacks(kernel->output, "eth1");
	assert_lacks(kernel->output, "on request");
	assert_has(run("events dev=eth0 queue=2"), "for_ms=3200");
	assert_lacks(kernel->output, "counters");
}

TEST(arm_takes_registers_and_the_arguments_form_from_the_dump)
{
	static const struct {
		const char *machine, *prototype, *keys;
	} cases[] = {
		{ "x86_64", "int (struct sk_buff *, bool)", ",arg1=di,arg2=si,rx_indirect=0 " },
		{ "aarch64", "int (struct sk_buff **, bool)", ",arg1=x0,arg2=x1,rx_indirect=1 " },
		{ "ppc64le", "int (struct sk_buff **, bool)", ",arg1=r3,arg2=r4,rx_indirect=1 " },
		{ "s390x", NULL, ",arg1=r2,arg2=r3 " },
		{ "mips", "int (void *)", " " },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		BOOT(.name = cases[i].machine);
		fake_members(kernel, "sk_buff",
			     "len:4 data_len:4 protocol:2 network_header:2 head:w data:w");
		fake_prototype(kernel, "__netif_receive_skb_core", cases[i].prototype);
		fake_run(kernel, "arm addresses");

		const char *last = strstr(kernel->output, "network_header=");

		assert_non_null(last);
		last += strlen("network_header=");
		last += strspn(last, "0123456789");
		assert_true(starts_with(last, cases[i].keys));
	}
}
