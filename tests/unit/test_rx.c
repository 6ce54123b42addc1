// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs of the receive path, and how their packets end. */
#include "check.h"

#define assert_runs(columns, expected)                                                             \
	assert_string_equal(table(run_json("rx"), "runs", columns), expected)
#define assert_ends(expected)                                                                      \
	assert_string_equal(table(run_json("rx"), "runs.0.packets", "len end end_ns pid"), expected)

static void emit_run(unsigned thousands, unsigned cpu, unsigned skb)
{
	emit_irq(thousands * UINT64_C(1000), cpu, "eth0");
	emit("%u100 %u netif_receive_skb %u eth0 200\n"
	     "%u200 %u napi_poll eth0 1 64\n"
	     "%u300 %u softirq_exit 3",
	     thousands, cpu, skb, thousands, cpu, thousands, cpu);
}

TEST(rx_joins_an_irq_thread_to_its_interrupt)
{
	BOOT(0);
	fake_task(kernel, 55, "irq/24-eth0", true);
	emit("1000 0 irq_handler_entry 24 eth0\n"
	     "1010 0 irq_handler_exit 24 2\n"
	     "1020 0 irq_handler_entry 2 disk\n"
	     "1030 0 irq_handler_exit 2 2\n"
	     "1040 0 softirq_raise 3 pid=7\n"
	     "1050 0 softirq_entry 3 pid=7\n"
	     "1060 0 softirq_exit 3 pid=7\n"
	     "1100 0 softirq_raise 3 pid=55\n"
	     "1110 0 softirq_entry 3 pid=55\n"
	     "1200 0 napi_poll eth0 1 64 pid=55\n"
	     "1300 0 softirq_exit 3 pid=55");
	assert_runs("time raised_by entry_ns", "0.000001000 irq 110\n0.000001040 task 10\n");
	assert_string_equal(table(run_json("rx"), "runs.0.irqs", "irq exit_ns raise_ns"),
			    "24 10 100\n");
	assert_has(run("rx"), "softirq_raise(+0.000100msec, 55:irq/24-eth0)");
}

TEST(rx_each_way_to_end)
{
	BOOT(0);
	fake_task(kernel, 7, "dnsmasq", true);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 netif_receive_skb 1 eth0 201\n"
	     "1110 0 netif_receive_skb 2 eth0 202\n"
	     "1120 0 kfree_skb 2 NO_SOCKET @udp_rcv+0x1c\n"
	     "1130 0 netif_receive_skb 3 eth0 203");
	emit_send(1140, 0, 3, "eth1", 217);
	emit("1170 0 netif_receive_skb 4 eth0 204\n"
	     "1180 0 netif_receive_skb 5 eth0 205\n"
	     "1200 0 napi_poll eth0 5 64\n"
	     "1300 0 softirq_exit 3\n"
	     "1400 1 consume_skb 3\n"
	     "1500 1 consume_skb 1 pid=7\n"
	     "9.0 1 skb_copy_datagram_iovec 5 100 pid=8\n"
	     "9.1 1 skb_copy_datagram_iovec 5 53 pid=8\n"
	     "9.2 1 consume_skb 5 pid=8");
	assert_ends("201 consume_skb 400 7\n"
		    "202 kfree_skb 10 -\n"
		    "203 forwarded 10 -\n"
		    "204 - - -\n"
		    "205 skb_copy_datagram_iovec 8999998820 8\n");

	const char *chart = run("rx");

	assert_has(chart, "|   consume_skb(+0.000500msec, 7:dnsmasq)\n");
	assert_has(chart, "|   kfree_skb(+0.000120msec, NO_SOCKET at udp_rcv+0x1c)\n");
	assert_has(chart, "|   forwarded(+0.000140msec, to eth1)\n");
	assert_has(chart, "|   skb_copy_datagram_iovec(+8999.999000msec, 8:<...>)\n");
	assert_string_equal(table(run_json("tx"), "packets", "dev driver_ns outcome"),
			    "eth1 240 freed\n");
}

TEST(rx_reused_address)
{
	BOOT(0);
	emit_run(1, 0, 1);
	emit_run(2, 1, 1);
	emit("3000 0 skb_copy_datagram_iovec 1 100 pid=8");
	assert_runs("cpu packets.0.end packets.0.end_ns", "0 - -\n"
							  "1 skb_copy_datagram_iovec 900\n");
}

TEST(rx_address_reused_by_a_sender)
{
	static const char *const reuses[] = {
		"2000 0 net_dev_queue 1 eth1 214",
		/* A GSO segment, which is never queued. */
		"2000 0 net_dev_start_xmit 1 eth0 1514",
	};

	for (size_t i = 0; i < COUNT_OF(reuses); i++) {
		BOOT(0);
		emit_run(1, 0, 1);
		emit("%s\n3000 0 consume_skb 1", reuses[i]);
		assert_ends("200 - - -\n");
	}
}

TEST(rx_an_answer_at_the_same_address_is_not_forwarding)
{
	BOOT(0);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 netif_receive_skb 1 eth0 52");
	emit_send(1110, 0, 1, "eth0", 66);
	emit("1200 0 consume_skb 1");
	assert_ends("52 - - -\n");
}

TEST(rx_through_a_bridge)
{
	BOOT(0);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 netif_receive_skb 1 eth0 200\n"
	     "1110 0 netif_receive_skb 1 br0 200\n"
	     "1300 0 softirq_exit 3\n"
	     "1500 1 consume_skb 1 pid=7");
	assert_ends("200 forwarded 10 -\n"
		    "200 consume_skb 390 7\n");
}

TEST(rx_shows_only_the_interrupts_that_raised_it)
{
	BOOT(0);
	emit("100 0 irq_handler_entry 14 ata\n"
	     "110 0 softirq_raise 4\n"
	     "120 0 irq_handler_exit 14 1\n"
	     "200 0 irq_handler_entry 31 eth1-rx-0\n"
	     "210 0 softirq_raise 3\n"
	     "220 0 irq_handler_exit 31 1");
	emit_run(1, 0, 1);
	assert_string_equal(table(run_json("rx"), "runs.0.irqs", "name entry_ns raise_ns exit_ns"),
			    "eth1-rx-0 0 10 20\n"
			    "eth0 800 810 820\n");
	assert_runs("time", "0.000000200\n");
}

TEST(rx_interrupt_during_a_run_belongs_to_the_next)
{
	BOOT(0);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 irq_handler_entry 31 eth1\n"
	     "1110 0 softirq_raise 3\n"
	     "1120 0 irq_handler_exit 31 1\n"
	     "1200 0 napi_poll eth0 0 64\n"
	     "1300 0 softirq_exit 3\n"
	     "1400 0 softirq_entry 3\n"
	     "1500 0 napi_poll eth1 0 64\n"
	     "1600 0 softirq_exit 3");
	assert_runs("irqs irqs.0.name polls.0.dev entry_ns", "1 eth0 eth0 30\n"
							     "1 eth1 eth1 300\n");
}

TEST(rx_runs_of_all_cpus_come_in_time_order)
{
	BOOT(.cpus = 3);
	emit_irq(500, 2, "eth0");
	emit_run(1, 1, 1);
	emit_run(2, 0, 2);
	emit("2500 2 softirq_exit 3");
	emit_run(3, 1, 3);
	assert_runs("cpu", "2\n1\n0\n1\n");
}

TEST(rx_runs_with_no_interrupt)
{
	BOOT(0);
	fake_task(kernel, 12, "ksoftirqd/0", true);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 napi_poll eth0 64 64\n"
	     "1110 0 softirq_raise 3\n"
	     "1120 0 softirq_exit 3\n"
	     "5000 0 softirq_entry 3 pid=12\n"
	     "5100 0 napi_poll eth0 3 64 pid=12\n"
	     "5200 0 softirq_exit 3 pid=12\n"
	     "6000 0 netif_rx 1 lo 52 pid=9\n"
	     "6010 0 softirq_raise 3 pid=9\n"
	     "6020 0 softirq_entry 3 pid=9\n"
	     "6030 0 netif_receive_skb 1 lo 52 pid=9\n"
	     "6040 0 napi_poll (no_device) 1 64 pid=9\n"
	     "6050 0 softirq_exit 3 pid=9\n"
	     "7000 1 softirq_raise 3 common_flags=8\n"
	     "7010 1 softirq_entry 3\n"
	     "7020 1 netif_receive_skb 2 eth0 52\n"
	     "7030 1 softirq_exit 3");
	assert_runs("raised_by irqs entry_ns packets", "irq 1 30 0\n"
						       "again 0 3890 0\n"
						       "netif_rx 0 10 1\n"
						       "untraced_irq 0 10 1\n");
	assert_has(run("rx"), "softirq_entry(+0.003890msec, 12:ksoftirqd/0)\n");
}

TEST(rx_threaded_napi_and_busy_polling)
{
	BOOT(0);
	fake_task(kernel, 50, "napi/eth0-8193", false);
	emit("100 0 irq_handler_entry 30 eth0\n"
	     "110 0 irq_handler_exit 30 1\n"
	     "200 1 netif_receive_skb 1 eth0 60 pid=50\n"
	     "210 1 netif_receive_skb 2 eth0 60 pid=50\n"
	     "220 1 napi_poll eth0 2 64 pid=50\n"
	     "300 1 netif_receive_skb 3 eth0 60 pid=51\n"
	     "310 1 napi_poll eth0 1 8 pid=51\n"
	     "400 1 netif_receive_skb 4 tun0 60 pid=52");
	assert_runs("context pid packets polls", "threaded 50 2 1\n"
						 "busy_poll 51 1 1\n"
						 "task 52 1 0\n");
	assert_has(run("rx"), "threaded_napi(+0.000000msec, 50:napi/eth0-8193)\n");
}

TEST(rx_runs_cut_by_the_start_and_by_the_dump)
{
	BOOT(0);
	emit("100 0 netif_receive_skb 1 eth0 60 common_flags=16\n"
	     "200 0 softirq_exit 3");
	emit_run(1, 0, 2);
	emit_irq(2000, 0, "eth0");
	emit("3000 1 irq_handler_entry 30 eth0\n"
	     "3010 1 softirq_raise 3");
	assert_runs("cut_start cut_end entry_ns", "start - -\n"
						  "- - 30\n"
						  "- end 30\n"
						  "- end -\n");
}

TEST(rx_keeps_every_packet_whatever_else_is_off)
{
	static const char *const events[] = { "irq_handler_entry", "irq_handler_exit",
					      "softirq_raise",	   "softirq_entry",
					      "softirq_exit",	   "napi_poll" };

	for (unsigned off = 0; off < 1U << COUNT_OF(events); off++) {
		BOOT(0);
		for (size_t i = 0; i < COUNT_OF(events); i++)
			if (off >> i & 1)
				fake_never_enable(kernel, events[i]);
		emit_run(1, 0, 1);
		emit_run(5000, 0, 2);
		emit("1.0 1 consume_skb 2 pid=7");

		const cJSON *json = run_json("rx");
		const char *packets = table(json, "runs", "packets packets.0.time packets.0.end");

		if (!same_text(packets, "1 0.000001100 -\n1 0.005000100 consume_skb\n"))
			fail_msg("with the set %#x off:\n%s", off, run("rx"));
		for (size_t i = 0; i < COUNT_OF(events); i++)
			check_text(warnings_of(json), events[i], off >> i & 1, __FILE__, __LINE__);
		assert_lacks(run("rx"), "hole");
	}
}

TEST(rx_filters)
{
	static const char *const cases[][2] = {
		{ "dev=eth1", "1\n" },
		{ "dev=eth10", "2\n" },
		{ "dev=eth1*", "1\n2\n" },
		{ "dev=*th1*", "1\n2\n" },
		{ "dev=eth0,eth10", "0\n2\n" },
		{ "cpu=0,2", "0\n2\n" },
		{ "pid=7", "0\n" },
		{ "since=0.000002", "1\n2\n" },
		{ "until=0.000002", "0\n1\n" },
		{ "last=6us", "2\n" },
		{ "slower=5us", "0\n" },
	};

	BOOT(.cpus = 3);
	fake_device(kernel, "eth1", 1);
	fake_device(kernel, "eth10", 1);
	emit_run(1, 0, 1);
	emit_irq(2000, 1, "eth1-TxRx-0");
	emit("2100 1 softirq_exit 3");
	emit_irq(3000, 2, "eth10");
	emit("3100 2 softirq_exit 3\n"
	     "9000 1 consume_skb 1 pid=7");
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(table(run_json(text_of("rx %s", cases[i][0])), "runs", "cpu"),
				    cases[i][1]);
	/* The read came on another CPU, and after the window. */
	assert_has(run("rx cpu=0 until=0.000001"), "consume_skb(+0.008000msec, 7:");
}

TEST(rx_splits_a_softirq_that_never_ends)
{
	BOOT(.ring_pages = 200);
	emit_irq(1000, 0, "eth0");
	for (unsigned i = 0; i < 20000; i++)
		emit("%u 0 napi_poll eth0 64 64", 2000 + i);
	assert_runs("polls cut_start cut_end", "16384 - length\n"
					       "3616 length end\n");
}

TEST(rx_an_answer_through_a_bond_is_not_forwarding)
{
	BOOT(0);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 netif_receive_skb 1 eth0 52\n"
	     "1110 0 net_dev_queue 1 bond0 66\n"
	     "1120 0 net_dev_start_xmit 1 bond0 66\n"
	     "1130 0 net_dev_queue 1 eth0 66");
	assert_ends("52 - - -\n");
}

TEST(rx_driver_that_hands_over_in_its_interrupt)
{
	BOOT(0);
	emit("1000 0 irq_handler_entry 9 eth0\n"
	     "1005 0 netif_rx 1 eth0 84\n"
	     "1010 0 softirq_raise 3\n"
	     "1020 0 irq_handler_exit 9 1");
	assert_has(run("rx"), "irq_entry(+0.000000msec,irq=9:eth0)\n"
			      "         |---netif_rx(+0.000005msec,len=84)\n"
			      "         |------------softirq_raise(+0.000010msec)\n");
}

TEST(rx_slower_finds_a_softirq_that_never_ran)
{
	BOOT(0);
	emit_run(1, 0, 1);
	emit("2000 1 softirq_raise 3\n"
	     "3.0 0 softirq_raise 1");
	assert_string_equal(table(run_json("rx slower=2s"), "runs", "cpu cut_end"), "1 end\n");
}
