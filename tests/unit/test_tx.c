// SPDX-License-Identifier: GPL-2.0-or-later
/* Pairing on the way out, one case of real traffic at a time. */
#include "check.h"

#define assert_packets(expected)                                                                   \
	assert_string_equal(                                                                       \
		table(run_json("tx"), "packets", "dev len qdisc_ns driver_ns outcome"), expected)

TEST(tx_reused_address)
{
	BOOT(0);
	emit_send(100, 0, 1, "eth0", 60);
	emit("150 1 consume_skb 1");
	emit_send(200, 0, 1, "eth0", 61);
	emit_send(300, 0, 1, "eth0", 62);
	emit("390 1 consume_skb 1\n"
	     "400 1 consume_skb 1");
	assert_packets("eth0 60 20 30 freed\n"
		       "eth0 61 20 - end_not_seen\n"
		       "eth0 62 20 70 freed\n");
}

TEST(tx_rows_come_in_the_order_freed)
{
	BOOT(0);
	emit_send(100, 0, 1, "eth0", 60);
	emit_send(200, 0, 2, "eth1", 61);
	emit("300 0 consume_skb 2\n"
	     "400 0 consume_skb 1");
	assert_packets("eth1 61 20 80 freed\n"
		       "eth0 60 20 280 freed\n");
}

TEST(tx_free_before_its_own_xmit)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit("100 0 net_dev_queue 1 eth0 60\n"
		     "110 0 net_dev_start_xmit 1 eth0 60\n"
		     "115 1 consume_skb 1\n"
		     "120 0 net_dev_xmit 1 eth0 60");
		assert_packets("eth0 60 20 0 freed\n");
		assert_has(run("tx"), "0.000020msec          0.000000msec\n");
	}
}

TEST(tx_address_reused_before_the_first_xmit_is_logged)
{
	BOOT(0);
	emit("100 0 net_dev_queue 1 eth0 60\n"
	     "110 0 net_dev_start_xmit 1 eth0 60\n"
	     "115 1 consume_skb 1\n"
	     "116 1 net_dev_queue 1 eth0 60\n"
	     "120 0 net_dev_xmit 1 eth0 60\n"
	     "130 1 net_dev_start_xmit 1 eth0 60\n"
	     "146 1 net_dev_xmit 1 eth0 60\n"
	     "196 1 consume_skb 1");
	assert_packets("eth0 60 20 0 freed\n"
		       "eth0 60 30 50 freed\n");
}

TEST(tx_busy_requeue)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit("100 0 net_dev_queue 1 eth0 60\n"
		     "110 0 net_dev_start_xmit 1 eth0 60\n"
		     "120 0 net_dev_xmit 1 eth0 60 16\n"
		     "500 1 net_dev_start_xmit 1 eth0 60\n"
		     "510 1 net_dev_xmit 1 eth0 60 0\n"
		     "600 1 consume_skb 1\n"
		     "700 0 net_dev_queue 2 eth0 61\n"
		     "710 0 net_dev_start_xmit 2 eth0 61\n"
		     "720 0 net_dev_xmit 2 eth0 61 16");
		assert_packets("eth0 60 410 90 freed\n"
			       "eth0 61 - - in_qdisc\n");
		assert_string_equal(table(run_json("tx"), "packets", "requeues"), "1\n1\n");
	}
}

TEST(tx_refusal_above_does_not_lose_the_packet_below)
{
	BOOT(0);
	emit("100 0 net_dev_start_xmit 1 bond0 60\n"
	     "110 0 net_dev_queue 1 eth0 60\n"
	     "120 0 net_dev_xmit 1 bond0 60 16");
	assert_packets("eth0 60 - - in_qdisc\n");
}

TEST(tx_software_gso)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit("100 0 net_dev_queue 1 eth0 2962\n"
		     "110 0 consume_skb 1\n"
		     "120 0 net_dev_start_xmit 2 eth0 1514\n"
		     "130 0 net_dev_xmit 2 eth0 1514\n"
		     "140 0 net_dev_start_xmit 3 eth0 1514\n"
		     "150 0 net_dev_xmit 3 eth0 1514\n"
		     "200 0 consume_skb 2");
		assert_packets("eth0 2962 - - segmented\n");
		assert_string_equal(table(run_json("tx"), "unqueued", "len driver_ns outcome"),
				    "1514 70 freed\n"
				    "1514 - in_driver\n");
		assert_has(run("tx"), "1 held by the driver (1514 bytes)");
	}
}

TEST(tx_through_stacked_devices)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit("100 0 net_dev_queue 1 br0.7 60\n"
		     "110 0 net_dev_start_xmit 1 br0.7 60\n"
		     "120 0 net_dev_queue 1 br0 60\n"
		     "130 0 net_dev_start_xmit 1 br0 60\n"
		     "140 0 net_dev_queue 1 bond0 60\n"
		     "150 0 net_dev_start_xmit 1 bond0 60");
		emit_send(160, 0, 1, "eth0", 60);
		emit("190 0 net_dev_xmit 1 bond0 60\n"
		     "200 0 net_dev_xmit 1 br0 60\n"
		     "210 0 net_dev_xmit 1 br0.7 60\n"
		     "300 1 consume_skb 1");
		assert_packets("eth0 60 20 120 freed\n"
			       "bond0 60 50 110 freed\n"
			       "br0 60 80 100 freed\n"
			       "br0.7 60 110 90 freed\n");
	}
}

TEST(tx_stuck_below_a_vlan)
{
	BOOT(0);
	emit("100 0 net_dev_queue 1 eth0.7 60\n"
	     "110 0 net_dev_start_xmit 1 eth0.7 60\n"
	     "120 0 net_dev_queue 1 eth0 60\n"
	     "130 0 net_dev_xmit 1 eth0.7 60");
	assert_string_equal(table(run_json("tx"), "unfinished",
				  "dev in_driver.count in_qdisc.count passed_down.count"),
			    "eth0.7 0 0 1\n"
			    "eth0 0 1 0\n");
}

TEST(tx_loopback_and_veth)
{
	BOOT(0);
	emit("100 0 net_dev_queue 1 veth0 98\n"
	     "110 0 net_dev_start_xmit 1 veth0 98\n"
	     "115 0 netif_rx 1 veth1 84\n"
	     "120 0 net_dev_xmit 1 veth0 98\n"
	     "130 0 netif_receive_skb 1 veth1 84\n"
	     "160 1 skb_copy_datagram_iovec 1 len=56\n"
	     "170 1 consume_skb 1\n"
	     /* TCP frees this one with no event, which is not a hang. */
	     "200 0 net_dev_queue 2 lo 66\n"
	     "210 0 net_dev_start_xmit 2 lo 66\n"
	     "215 0 netif_rx 2 lo 52\n"
	     "220 0 net_dev_xmit 2 lo 66\n"
	     "230 0 netif_receive_skb 2 lo 52\n"
	     /* The receiver's drop is not the sender's. */
	     "300 0 net_dev_queue 3 lo 70\n"
	     "310 0 net_dev_start_xmit 3 lo 70\n"
	     "315 0 netif_rx 3 lo 56\n"
	     "320 0 net_dev_xmit 3 lo 70\n"
	     "330 0 netif_receive_skb 3 lo 56\n"
	     "340 0 kfree_skb 3 NO_SOCKET @udp_rcv");
	assert_packets("veth0 98 20 50 freed\n"
		       "lo 70 20 20 freed\n"
		       "lo 66 20 - end_not_seen\n");
}

TEST(tx_from_veth_on_to_a_stuck_nic)
{
	BOOT(0);
	emit("100 0 net_dev_queue 1 veth0 98\n"
	     "110 0 net_dev_start_xmit 1 veth0 98\n"
	     "115 0 netif_rx 1 veth1 84\n"
	     "120 0 net_dev_xmit 1 veth0 98\n"
	     "130 0 netif_receive_skb 1 veth1 84");
	emit_send(140, 0, 1, "eth0", 98);
	assert_packets("veth0 98 20 - end_not_seen\n"
		       "eth0 98 20 - in_driver\n");
}

TEST(tx_kfree_is_a_drop_only_with_cause)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		emit_send(100, 0, 1, "eth0", 60);
		emit("150 0 kfree_skb 1 NOT_SPECIFIED @e1000_clean\n"
		     "200 0 net_dev_queue 2 eth0 61\n"
		     "210 0 kfree_skb 2 QDISC_DROP @__dev_queue_xmit+0x1c\n"
		     "300 0 net_dev_queue 3 eth0 62\n"
		     "310 0 net_dev_start_xmit 3 eth0 62\n"
		     "315 0 kfree_skb 3 NOT_SPECIFIED @tun_net_xmit\n"
		     "320 0 net_dev_xmit 3 eth0 62 1");
		assert_packets("eth0 60 20 30 freed\n"
			       "eth0 61 - - dropped\n"
			       "eth0 62 20 0 dropped\n");
		assert_string_equal(row(run_json("tx"), "packets.1", "reason location"),
				    kernel->features & HAS_DROP_REASON
					    ? "QDISC_DROP __dev_queue_xmit+0x1c"
					    : "- __dev_queue_xmit+0x1c");
	}
}

static void emit_hang(void)
{
	emit_send(1000, 0, 1, "eth0", 60);
	emit("1100 0 consume_skb 1");
	emit_send(2000, 0, 2, "eth0", 100);
	emit_send(3000, 0, 3, "eth0", 200);
	emit("4000 1 net_dev_queue 4 eth0 300\n"
	     "5000 1 net_dev_queue 5 eth0 400\n"
	     "6000 1 net_dev_queue 6 eth0 500\n"
	     "10000 1 softirq_raise 1");
}

TEST(tx_packets_that_never_finished)
{
	BOOT(0);
	emit_hang();

	const char *chart = run("tx");

	assert_has(chart,
		   "  eth0, queue 0:\n"
		   "    2 held by the driver (300 bytes), for 7.0 us to 8.0 us\n"
		   "      first: queued 0.000002000sec, to the driver 0.000002020sec, cpu 0\n");
	assert_has(chart, "    3 waiting in the qdisc (1200 bytes), for 4.0 us to 6.0 us\n"
			  "      first: queued 0.000004000sec, cpu 1\n");
	assert_has(chart, "6 queued: 1 freed, 0 dropped, 0 segmented, 3 in qdisc, 2 in driver, "
			  "0 end not seen\n");
}

TEST(tx_is_not_called_stuck_for_lack_of_an_event_that_was_off)
{
	static const char *const cases[][3] = {
		{ "consume_skb", "consume_skb", "0 0 6" },
		{ "kfree_skb", "kfree_skb", "0 0 5" },
		{ "net_dev_xmit", "net_dev_start_xmit", "0 0 5" },
		{ "net_dev_xmit", "net_dev_xmit", "3 2 0" },
		{ "net_dev_start_xmit", "net_dev_start_xmit", "3 2 0" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		BOOT(0);
		fake_never_enable(kernel, cases[i][0]);
		fake_never_enable(kernel, cases[i][1]);
		emit_hang();

		const cJSON *json = run_json("tx");

		assert_string_equal(row(json, "totals", "in_qdisc in_driver end_not_seen"),
				    cases[i][2]);
		assert_has(warnings_of(json), "not recorded, so missing here: ");
		assert_has(warnings_of(json), cases[i][0]);
	}
}

TEST(tx_is_not_called_stuck_behind_a_filter_or_a_switch)
{
	static const char *const cases[][3] = {
		{ "consume_skb", "skbaddr != 2", "0 0" },
		{ "net_dev_xmit", "name == \"eth0\" || name == \"eth1\"", "3 2" },
		{ "net_dev_xmit", "(name ~ \"eth*\")", "3 2" },
		{ "net_dev_xmit", "name == \"eth00\"", "0 2" },
		{ "net_dev_xmit", "name == \"eth0\" && len < 300", "0 2" },
		{ "net_dev_xmit", "name != \"eth1\"", "0 2" },
		{ "consume_skb", NULL, "0 0" },
	};

	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		const char *const *test = cases[i / 2];

		BOOT(.generation = i % 2 ? "3.10" : "6.1");
		fake_never_enable(kernel, "net_dev_start_xmit");
		emit_hang();
		if (test[1])
			fake_filter(kernel, test[0], test[1]);
		else
			fake_enable(kernel, test[0], false);

		const cJSON *json = run_json("tx");

		assert_string_equal(row(json, "totals", "in_qdisc in_driver"), test[2]);
		assert_has(warnings_of(json),
			   text_of(test[1] ? "through a filter (see `info`): %s"
					   : "not known to be on until the end: %s",
				   test[0]));
	}
}

TEST(tx_overtaken_on_its_own_ring_was_freed_unseen)
{
	BOOT(0);
	fake_device(kernel, "eth4", 4);
	for (unsigned skb = 1; skb <= 4; skb++)
		emit("%u00 0 net_dev_queue %u eth4 6%u\n"
		     "%u10 0 net_dev_start_xmit %u eth4 6%u %u\n"
		     "%u20 0 net_dev_xmit %u eth4 6%u\n"
		     "%u30 0 consume_skb %u",
		     skb, skb, skb, skb, skb, skb, skb == 2 ? 3 : 0, skb, skb, skb, skb,
		     skb % 3 == 1 ? skb : 99);
	assert_string_equal(table(run_json("tx"), "packets", "len queue outcome"),
			    "61 0 freed\n"
			    "64 0 freed\n"
			    "62 3 in_driver\n"
			    "63 0 end_not_seen\n");
}

TEST(tx_queue_filter_owns_up_to_packets_with_no_known_queue)
{
	BOOT(0);
	fake_device(kernel, "eth4", 4);
	emit_send(100, 0, 1, "eth4", 60);
	emit("200 0 net_dev_queue 2 eth4 61\n"
	     "300 0 net_dev_queue 3 eth4 62");
	assert_has(run("tx queue=0"), "queue= hides 2 packets whose queue is not known");
	assert_lacks(run("tx queue=0 until=0.000000150"), "hides");
}

TEST(tx_frees_after_a_timeout_are_marked)
{
	BOOT(0);
	emit_send(100, 0, 1, "eth0", 60);
	emit("5000 1 net_dev_xmit_timeout eth0 0\n"
	     "6000 1 consume_skb 1");
	emit_send(7000, 0, 1, "eth0", 61);
	emit("7100 1 consume_skb 1");
	assert_string_equal(table(run_json("tx"), "packets", "len after_timeout"),
			    "60 yes\n61 no\n");
}

TEST(tx_drops_are_told_from_completions)
{
	BOOT(0);
	emit_send(100, 0, 1, "eth0", 60);
	emit("150 0 kfree_skb 1 NOT_SPECIFIED @e1000_clean\n"
	     "160 0 kfree_skb 9 NOT_SPECIFIED @e1000_clean\n"
	     "200 0 net_dev_queue 2 eth0 61\n"
	     "210 0 kfree_skb 2 QDISC_DROP @__dev_queue_xmit\n"
	     "300 0 net_dev_queue 2 eth0 61\n"
	     "310 0 kfree_skb 2 QDISC_DROP @__dev_queue_xmit\n"
	     "400 0 netif_receive_skb 2 eth1 61\n"
	     "410 0 kfree_skb 2 NO_SOCKET @udp_rcv");
	assert_string_equal(table(run_json("drops"), "drops", "count dev direction reason symbol"),
			    "2 eth0 tx QDISC_DROP __dev_queue_xmit\n"
			    "1 eth1 rx NO_SOCKET udp_rcv\n");
}

TEST(tx_describes_the_first_stuck_packet)
{
	BOOT(0);
	emit("100 0 net_dev_queue 1 eth0 65226\n"
	     "110 0 net_dev_start_xmit 1 eth0 65226 protocol=0x86dd gso_size=1448 gso_segs=45 "
	     "ip_summed=3 vlan_tagged=1 vlan_tci=0xa007");
	assert_has(run("tx"), "skb 0x1, len 65226, protocol 0x86dd, gso_size 1448, gso_segs 45,\n"
			      "             checksum offloaded, vlan 7\n");
}

TEST(tx_sender_is_known_where_disabled_softirqs_are_flagged_too)
{
	static const char *const generations[] = { "rhel7", "6.1" };

	for (size_t i = 0; i < 2 * COUNT_OF(generations); i++) {
		bool in_timer = i & 1;

		BOOT(.generation = generations[i / 2]);
		emit("10 0 softirq_entry 1");
		if (!in_timer)
			emit("20 0 softirq_exit 1");
		emit("100 0 net_dev_queue 1 eth0 60 pid=77\n"
		     "110 0 net_dev_xmit 1 eth0 60 pid=77");
		assert_int_equal(strstr(run("tx"), "sent by 77:") != NULL, !in_timer);
	}
}
