// SPDX-License-Identifier: GPL-2.0-or-later
/* Healthy rings that look stalled or damaged, and stalled ones that look healthy. */
#include "nic.h"

#define RING(device, index) (&(device)->hardware.rings.items[index])

TEST(drivers_mlx5_counts_a_striding_queue_in_frames)
{
	BOOT();
	DECLARE("frag", "buf:*1 map:8");
	DECLARE("fbc",
		"frags:*frag sz_m1:4 strides_offset:2 log_sz:1 log_stride:1 log_frag_strides:1");
	DECLARE("a_wq", "fbc:fbc cc:4 cur_sz:2");
	DECLARE("has_wq", "wq:a_wq num_strides:2");
	DECLARE("a_rq", "wqe|mpwqe:has_wq cq:has_wq state:w wq_type:1");
	DECLARE("channel", "rq:a_rq");
	DECLARE("channels", "c:**channel num:4");
	DECLARE("mlx5e_priv", "channels:channels netdev:w");
	nic_open("mlx5_core", "mlx5e_priv", "netdev")->queue_count = known(0);
	nic_set("channels.", "num=1");
	nic_set("channels.c[0].rq.",
		"wq_type=2 mpwqe.wq.fbc.sz_m1=3 mpwqe.wq.cur_sz=2 mpwqe.num_strides=8 "
		"cq.wq.fbc.log_sz=5 cq.wq.fbc.log_stride=6 cq.wq.fbc.log_frag_strides=6");

	uint64_t cq = nic_at("channels.c[0].rq.cq.wq.fbc.frags[0].buf");
	/* Stride index and count. Three strides were polled, and a filler ends the first WQE. */
	static const uint16_t cqes[][2] = { { 3, 1 }, { 4, 2 }, { 6, 0x8002 }, { 0, 4 }, { 4, 4 } };
	static const char *const after[] = { "13 1", "12 2", "10 2", "7 3", "4 4" };

	for (size_t i = 0; i < 32; i++)
		put_le(cq + 64 * i + 63, 1, 0xf1);
	assert_string_equal(nic_rings(), "rx-0 16 0\n");
	for (size_t i = 0; i < COUNT_OF(cqes); i++) {
		put_be16(cq + 64 * i + 60, cqes[i][0]);
		put_be16(cq + 64 * i + 44, cqes[i][1]);
		put_le(cq + 64 * i + 63, 1, 0x20);
		assert_string_equal(nic_rings(), text_of("rx-0 %s\n", after[i]));
	}
	nic_damage_each_member();
}

TEST(drivers_ena_tells_a_lost_completion_from_a_stall)
{
	BOOT();
	DECLARE("desc_addr", "virt_addr:*1");
	DECLARE("io_cq",
		"cdesc_addr:desc_addr q_depth:2 head:2 phase:1 cdesc_entry_size_in_bytes:1");
	/* These are the names in Amazon's releases. */
	DECLARE("tx_buffer", "skb:w tx_sent_jiffies:w");
	DECLARE("ena_ring", "free_ids:*2 tx_buffer_info:*tx_buffer ena_com_io_cq:*io_cq "
			    "next_to_use:2 next_to_clean:2 ring_size:4");
	DECLARE("ka_stats", "rx_drops:8");
	DECLARE("dev_stats", "ka_stats:ka_stats");
	DECLARE("ena_adapter", "netdev:w num_io_queues:4 tx_ring:ena_ring[2] dev_stats:dev_stats "
			       "persistent_ka_stats:ka_stats");

	const struct net_device *device = nic_open("ena", "ena_adapter", "netdev");

	nic_set("", "num_io_queues=1 dev_stats.ka_stats.rx_drops=5 persistent_ka_stats.rx_drops=2");
	nic_set("tx_ring[0].ena_com_io_cq.", "q_depth=8 phase=1 cdesc_entry_size_in_bytes=8");
	nic_at("tx_ring[0].ena_com_io_cq.cdesc_addr.virt_addr");
	/* Ids 0, 1 and 2 were sent in turn. */
	nic_set("tx_ring[0].",
		"ring_size=8 next_to_use=3 free_ids[1]=1 free_ids[2]=2 free_ids[3]=3 "
		"tx_buffer_info[0].skb=8 tx_buffer_info[0].tx_sent_jiffies=99100 "
		"tx_buffer_info[1].skb=16 tx_buffer_info[1].tx_sent_jiffies=99200 "
		"tx_buffer_info[2].skb=24 tx_buffer_info[2].tx_sent_jiffies=99300");
	assert_has(nic_rings(), "tx-0 3 0 8@9 16@8 24@7\n");
	assert_int_equal(RING(device, 0)->oldest_age, 9 * NS_PER_SEC);
	assert_int_equal(RING(device, 0)->unreported, 0);
	assert_int_equal(device->hardware.rx_missed.value, 7);
	/* The later two finish. */
	nic_set("tx_ring[0].", "next_to_clean=2 free_ids[0]=1 free_ids[1]=2 "
			       "tx_buffer_info[1].skb=0 tx_buffer_info[2].skb=0");
	assert_has(nic_rings(), "tx-0 1 0 8@9\n");
	assert_int_equal(RING(device, 0)->oldest_age, NO_TIME);
	assert_int_equal(RING(device, 0)->unreported, 1);
	assert_string_equal(nic_flags(), "1 overtaken by later packets on tx-0");
	/* And the next one does not. */
	nic_set("tx_ring[0].",
		"next_to_use=4 tx_buffer_info[3].skb=32 tx_buffer_info[3].tx_sent_jiffies=99600");
	assert_has(nic_rings(), "tx-0 2 0 8@9 32@4\n");
	assert_int_equal(RING(device, 0)->oldest_age, 4 * NS_PER_SEC);
	assert_int_equal(RING(device, 0)->unreported, 1);
	nic_damage_each_member();
}

TEST(drivers_i40e_leaves_descriptors_unreported_only_for_seconds)
{
	BOOT();
	DECLARE("i40e_ring", "count:2 next_to_use:2 next_to_clean:2 desc:*1");
	DECLARE("i40e_vsi", "netdev:w tx_rings:**i40e_ring num_queue_pairs:2");
	DECLARE("i40e_netdev_priv", "vsi:*i40e_vsi");

	struct net_device *device = nic_open("i40e", "i40e_netdev_priv", "vsi.netdev");
	struct tx_queue *queue = vec_push(&kernel->scope, &device->queues);

	nic_set("vsi.tx_rings[0].", "count=64 next_to_use=3 desc[0]=0");
	for (uint64_t seconds = 2; seconds < 10; seconds += 6) {
		queue->trans_start_age = seconds * NS_PER_SEC;
		assert_string_equal(nic_rings(), "tx-0 3 0\n");
		assert_int_equal(RING(device, 0)->unreported, seconds == 2 ? 12 : 0);
	}
	nic_damage_each_member();
}

TEST(drivers_a_receive_ring_is_full_at_its_tail)
{
	static const struct {
		const char *driver, *type, *ring;
		size_t stride, status, tail;
	} cases[] = { { "e1000", "e1000_adapter", "rx_ring.", 16, 12, 62 },
		      { "e1000e", "e1000_adapter", "rx_ring.", 16, 8, 48 },
		      { "ice", "ice_netdev_priv", "vsi.rx_rings[0].", 32, 8, 56 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		BOOT();
		DECLARE("a_ring", "count:2 next_to_use:2 next_to_clean:2 desc:*1");
		DECLARE("e1000_adapter", "netdev:w rx_ring:*a_ring");
		DECLARE("e1000_adapter", i ? "flags2:4 rx_ps_pages:4" : "tx_fifo_head:4");
		DECLARE("ice_vsi", "netdev:w rx_rings:**a_ring num_txq:2 num_rxq:2");
		DECLARE("ice_netdev_priv", "vsi:*ice_vsi");

		const struct net_device *device =
			nic_open(cases[i].driver, cases[i].type, i == 2 ? "vsi.netdev" : "netdev");

		if (i == 2)
			nic_set("vsi.", "num_rxq=1");
		nic_set(cases[i].ring, "count=64 next_to_use=63");
		for (size_t slot = 0; slot < cases[i].tail; slot++) {
			put_le(nic_at(text_of("%sdesc", cases[i].ring)) + cases[i].stride * slot +
				       cases[i].status,
			       1, 1);
			assert_has(nic_rings(), text_of("rx-0 63 %zu\n", slot + 1));
			assert_int_equal(RING(device, 0)->is_full, slot + 1 == cases[i].tail);
		}
	}
	nic_damage_each_member();
}

TEST(drivers_bnxt_knows_a_pushed_packet_and_another_rings_completion)
{
	BOOT();
	DECLARE("cp_ring", "cp_raw_cons:4 cp_desc_ring:**1");
	DECLARE("tx_bd", "skb:w is_push:1 nr_frags:2");
	DECLARE("tx_info", "tx_cpr:*cp_ring tx_prod:2 tx_cons:2 tx_napi_idx:1 tx_buf_ring:*tx_bd");
	DECLARE("bnxt", "dev:w tx_ring:*tx_info tx_ring_map:*2 rx_nr_rings:4 tx_ring_mask:4 "
			"cp_ring_mask:4 cp_nr_pages:4");
	nic_open("bnxt_en", "bnxt", "dev");
	nic_set("", "tx_ring_map[0]=0 tx_ring_mask=15 cp_ring_mask=7 cp_nr_pages=1");
	nic_set("tx_ring[0].", "tx_napi_idx=1 tx_prod=2 tx_buf_ring[0].skb=8 "
			       "tx_buf_ring[0].is_push=1 tx_buf_ring[0].nr_frags=1");

	uint64_t cq = nic_at("tx_ring[0].tx_cpr.cp_desc_ring[0]");

	/* `opaque` has the ring, the number of descriptors and the slot. */
	put_le(cq + 4, 8, UINT64_C(1) << 32 | 0x00020009);
	assert_string_equal(nic_rings(), "tx-0 2 0 8\n");
	put_le(cq + 16 + 4, 8, UINT64_C(1) << 32 | 0x01020000);
	assert_string_equal(nic_rings(), "tx-0 2 2 8\n");
	nic_damage_each_member();
}

TEST(drivers_mlx4_counts_the_pause_frames_of_every_priority)
{
	BOOT();
	DECLARE("flow_stats", "rx_pause:8");
	DECLARE("profile", "rx_ppp:1 tx_ppp:1");
	DECLARE("mlx4_en_priv",
		"dev:w prof:*profile rx_priority_flowstats:flow_stats[8] rx_flowstats:flow_stats");

	const struct maybe *count =
		&nic_open("mlx4_en", "mlx4_en_priv", "dev")->hardware.pause_frames;

	nic_set("", "prof.rx_ppp=8 rx_priority_flowstats[3].rx_pause=900");
	nic_rings();
	assert_int_equal(count->value, 900);
	nic_set("", "prof.rx_ppp=0 rx_flowstats.rx_pause=4");
	for (int i = 0; i < 8; i++)
		nic_set("rx_priority_flowstats", "[%d].rx_pause=4", i);
	nic_rings();
	assert_int_equal(count->value, 4);
	nic_set("", "rx_flowstats.rx_pause=0xffffffffffffffff");
	nic_rings();
	assert_false(count->known);
	nic_damage_each_member();
}
