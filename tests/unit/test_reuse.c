// SPDX-License-Identifier: GPL-2.0-or-later
/* An skb that ends with no event leaves its address to the next one. */
#include "check.h"

static const char *first_end(void)
{
	return row(run_json("rx"), "runs.0.packets.0", "end");
}

static void emit_received(const char *dev, unsigned len)
{
	emit("1000 0 softirq_entry 3");
	emit("1100 0 netif_receive_skb 1 %s %u", dev, len);
}

TEST(reuse_of_an_acks_address_by_an_unrecorded_device)
{
	static const char *const later[] = { "skb_copy_datagram_iovec 1 len=1448", "consume_skb 1",
					     "kfree_skb 1 NO_SOCKET" };

	for (size_t i = 0; i < COUNT_OF(later); i++) {
		BOOT(0);
		fake_filter(kernel, "netif_receive_skb", "name == \"eth0\"");
		emit_received("eth0", 52);
		emit("1200 0 softirq_exit 3");
		emit("8.0 1 %s pid=7", later[i]);
		assert_string_equal(first_end(), "-");
		assert_string_equal(row(run_json("stats"), "stats.0.stages.receive_to_application",
					"count dropped not_seen"),
				    "0 0 1");
		assert_lacks(run("drops"), "eth0     rx");
	}
}

TEST(reuse_is_not_assumed_of_a_small_datagram_that_is_read_late)
{
	BOOT(0);
	emit_received("eth0", 52);
	emit("1200 0 softirq_exit 3\n"
	     "8.0 1 skb_copy_datagram_iovec 1 len=24 pid=7");
	assert_string_equal(first_end(), "skb_copy_datagram_iovec");
}

TEST(reuse_for_the_answer_to_another_packet_is_not_forwarding)
{
	for (int between = 0; between < 2; between++) {
		BOOT(0);
		fake_veth(kernel, 0, "veth0", "veth1");
		emit_received("veth0", 52);
		if (between)
			emit("1110 0 netif_receive_skb 2 veth1 1500");
		emit("1120 0 net_dev_queue 1 veth1 66");
		assert_string_equal(first_end(), between ? "-" : "forwarded");
	}
}

TEST(reuse_by_a_segment_that_a_qdisc_drops)
{
	static const char *const drops[] = { "QDISC_DROP", "NOT_SPECIFIED @cake_dequeue+4" };

	for (size_t i = 0; i < COUNT_OF(drops); i++) {
		BOOT(0);
		fake_define(kernel, "cake_dequeue", 64);
		emit_received("eth0", 1500);
		emit("1200 0 kfree_skb 1 %s", drops[i]);
		assert_string_equal(first_end(), "-");
		assert_string_equal(table(run_json("drops"), "drops", "count dev"), "1 -\n");
	}
}

TEST(reuse_gives_an_ack_sent_over_a_veth_no_later_free)
{
	BOOT(0);
	emit("100 0 net_dev_queue 1 veth0 66\n"
	     "110 0 net_dev_start_xmit 1 veth0 66\n"
	     "115 0 netif_rx 1 veth1 52\n"
	     "120 0 net_dev_xmit 1 veth0 66\n"
	     "130 0 netif_receive_skb 1 veth1 52\n"
	     "140 0 softirq_exit 3\n"
	     "1.0 0 consume_skb 1");
	assert_string_equal(table(run_json("tx"), "packets", "outcome driver_ns"),
			    "end_not_seen -\n");
}
