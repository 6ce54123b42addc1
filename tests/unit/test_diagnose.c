// SPDX-License-Identifier: GPL-2.0-or-later
/* Look-alikes that no guest produces on demand. The fault lab covers the classes themselves. */
#include "check.h"

static const char *classes(void)
{
	return table(run_json("diagnose"), "findings", "class");
}

/* 1.5 s of polls on CPU 0 that use their budget. With RPS, CPU 1 receives what they bring. */
static void emit_full_polls(bool with_rps)
{
	uint64_t device = fake_device(kernel, "eth1", 1);
	uint64_t napi = fake_new(kernel, "napi_struct");

	fake_enumerator(kernel, "NAPI_STATE_SCHED", 0);
	fake_list_init(kernel, fake_at(kernel, napi, "napi_struct.poll_list"));
	fake_list_append(kernel, fake_at(kernel, device, "net_device.napi_list"),
			 fake_at(kernel, napi, "napi_struct.dev_list"));
	for (uint64_t time = NS_PER_MS; time <= 1500 * NS_PER_MS; time += NS_PER_MS) {
		emit("%" PRIu64 " 0 napi_poll dev_name=eth1 napi=%" PRIu64 " work=64 budget=64",
		     time, napi);
		if (with_rps)
			emit("%" PRIu64 " 1 netif_receive_skb name=eth1 skbaddr=0xa000 len=60",
			     time + 10);
	}
}

TEST(diagnose_polls_that_bring_nothing)
{
	BOOT(.ring_pages = 32);
	emit_full_polls(false);
	assert_string_equal(classes(), "napi-stuck\n");
}

TEST(diagnose_polls_whose_packets_another_cpu_receives)
{
	BOOT(.ring_pages = 32);
	emit_full_polls(true);
	assert_string_equal(classes(), "");
}

TEST(diagnose_polls_whose_packets_were_overwritten)
{
	BOOT(.ring_pages = 32);
	emit_full_polls(true);
	for (uint64_t i = 0; i < 20000; i++)
		emit("%" PRIu64 " 1 softirq_raise 1", 1501 * NS_PER_MS + i);
	assert_has(warnings_of(run_json("diagnose")), "the buffer wrapped");
	assert_string_equal(classes(), "");
}

static void emit_late_softirq(bool others_go_on)
{
	BOOT();
	emit_send(1000, 0, 0xa000, "eth0", 60);
	emit("2000 0 consume_skb 0xa000");
	emit("3000 0 softirq_raise 3");
	for (uint64_t tick = 1; others_go_on && tick < 30; tick++)
		emit("%" PRIu64 " 1 softirq_raise 1", tick * 100 * NS_PER_MS);
	emit("3.0 0 softirq_entry 3");
}

TEST(diagnose_a_late_softirq_unless_the_whole_machine_paused)
{
	emit_late_softirq(true);
	assert_string_equal(classes(), "softirq-starved\n");
	emit_late_softirq(false);
	assert_string_equal(classes(), "");
}
