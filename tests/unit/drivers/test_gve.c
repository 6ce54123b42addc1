// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

static struct net_device *open_gve(void)
{
	DECLARE("gve_buffer", "skb:w state:1");
	DECLARE("tx_dqo",
		"compl_ring:*1 pending_packets:*gve_buffer num_pending_packets:2 complq_mask:4");
	DECLARE("tx_compl", "head:4 cur_gen_bit:1");
	DECLARE("gve_tx_ring", "req:4 done:4 dqo_compl:tx_compl desc:*1 info:*gve_buffer "
			       "dqo:tx_dqo q_resources:*1 mask:4 ntfy_id:4");
	DECLARE("rx_queue", "desc_ring:*1 seqno:1 cur_gen_bit:1 head:4 tail:4 mask:4");
	DECLARE("rx_dqo", "bufq:rx_queue complq:rx_queue");
	DECLARE("gve_rx_ring", "desc:rx_queue dqo:rx_dqo cnt:4 fill_cnt:4 mask:4 ntfy_id:4");
	DECLARE("config", "num_queues:2");
	DECLARE("gve_priv", "dev:w tx:*gve_tx_ring rx:*gve_rx_ring counter_array:*4 "
			    "num_xdp_queues:2 tx_cfg:config rx_cfg:config queue_format:4");

	struct net_device *device = nic_open("gve", "gve_priv", "dev");

	nic_set("", "tx_cfg.num_queues=1 rx_cfg.num_queues=1");
	return device;
}

TEST(drivers_gve_gqi_has_a_counter_and_sequence_numbers)
{
	BOOT();

	struct net_device *device = open_gve();

	nic_set("", "queue_format=2");
	nic_set("tx[0].", "mask=7 done=0xfffffffe req=3 desc[0]=0 info[6].skb=8 info[1].skb=16");
	put_be32(nic_at("tx[0].q_resources") + 4, 5);
	put_be32(nic_at("counter_array[5]"), 0xfffffffe);
	nic_set("rx[0].", "mask=7 cnt=15 fill_cnt=23 desc.seqno=2");

	uint64_t descriptors = nic_at("rx[0].desc.desc_ring");

	/* The nth frame since the start has the number n % 7 + 1. */
	for (uint64_t nth = 7; nth < 15; nth++)
		put_be16(descriptors + nth % 8 * 64 + 62, 0x80 | (nth % 7 + 1));
	assert_string_equal(nic_rings(), "tx-0 5 0 8 16\nrx-0 8 0\n");
	put_be32(nic_at("counter_array[5]"), 1);
	for (uint64_t nth = 15; nth < 22; nth++)
		put_be16(descriptors + nth % 8 * 64 + 62, 0x80 | (nth % 7 + 1));
	assert_string_equal(nic_rings(), "tx-0 5 3 8 16\nrx-0 8 7\n");

	device->has_xdp = true;
	nic_set("",
		"num_xdp_queues=1 tx[1].mask=7 tx[1].req=2 tx[1].desc[0]=0 tx[1].info[0].skb=24");
	put_be32(nic_at("tx[1].q_resources") + 4, 6);
	assert_has(nic_rings(), "\nxdp-0 2 0\n");
	nic_damage_each_member();
}

TEST(drivers_gve_dqo_counts_pending_packets)
{
	for (unsigned seen = 0; seen < 2; seen++) {
		BOOT();
		open_gve();
		nic_set("", "queue_format=3");
		/* The third has had a miss completion, and no longer waits for the device. */
		nic_set("tx[0].",
			"dqo.num_pending_packets=8 dqo.complq_mask=3 dqo_compl.head=3 "
			"dqo_compl.cur_gen_bit=%u",
			seen);
		nic_set("tx[0].dqo.pending_packets",
			"[5].skb=8 [5].state=1 [2].skb=16 [2].state=1 [0].skb=24 [0].state=2");
		nic_set("rx[0].dqo.",
			"bufq.mask=7 bufq.head=7 bufq.tail=6 complq.mask=3 complq.head=3 "
			"complq.cur_gen_bit=%u",
			seen);

		uint64_t tx = nic_at("tx[0].dqo.compl_ring"),
			 rx = nic_at("rx[0].dqo.complq.desc_ring");

		for (uint64_t i = 0; i < 4; i++) {
			put_le(tx + 8 * i, 2, (i == 3 ? seen : !seen) << 15);
			put_le(rx + 32 * i + 4, 2, (i == 3 ? seen : !seen) << 14);
		}
		assert_string_equal(nic_rings(), "tx-0 2 0 8 16 24\nrx-0 7 0\n");
		/* A descriptor's completion, and behind the wrap a packet's. */
		put_le(tx + 24, 2, !seen << 15 | 4 << 11);
		put_le(tx, 2, seen << 15 | 2 << 11);
		put_le(rx + 96 + 4, 2, !seen << 14 | 60);
		put_le(rx + 4, 2, seen << 14 | 60);
		assert_string_equal(nic_rings(), "tx-0 2 1 8 16 24\nrx-0 7 2\n");
	}
	nic_damage_each_member();
}

TEST(drivers_gve_log)
{
	BOOT();
	assert_logged("gve", "gve 0000:00:04.0: Performing reset", LOG_RESET, NO_INDEX);
	assert_logged("gve", "gve 0000:00:04.0: Reset failed! !!! DISABLING ALL QUEUES !!!",
		      LOG_RESET_FAILED, NO_INDEX);
	assert_logged("gve", "gve 0000:00:04.0: AQ commands timed out, need to reset AQ",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("gve",
		      "gve 0000:00:04.0 eth0: Unexpected seq number 3 with incomplete packet, "
		      "expected 2, scheduling reset",
		      LOG_RX_FAULT, NO_INDEX);
	assert_logged("gve", "gve 0000:00:04.0 eth0: Device link is down.", LOG_LINK_DOWN,
		      NO_INDEX);
}
