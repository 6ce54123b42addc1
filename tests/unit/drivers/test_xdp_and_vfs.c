// SPDX-License-Identifier: GPL-2.0-or-later
/* XDP's own transmit rings, and what physical and virtual functions know of each other. */
#include "nic.h"

static struct net_device *open_for_xdp(const char *driver, const char *type, const char *back)
{
	struct net_device *device = nic_open(driver, type, back);

	device->queue_count = known(0);
	device->has_xdp = true;
	return device;
}

TEST(drivers_i40e_and_ice_show_xdp_rings_once_they_have_them)
{
	for (int is_ice = 0; is_ice < 2; is_ice++) {
		BOOT();
		DECLARE("a_ring", "desc:*1 count:2 next_to_use:2 next_to_clean:2");
		DECLARE("a_vsi", "netdev:w xdp_rings:**a_ring num_queue_pairs|num_xdp_txq:2");
		DECLARE(is_ice ? "ice_netdev_priv" : "i40e_netdev_priv", "vsi:*a_vsi");
		open_for_xdp(is_ice ? "ice" : "i40e",
			     is_ice ? "ice_netdev_priv" : "i40e_netdev_priv", "vsi.netdev");
		nic_set("vsi.", "num_queue_pairs=1");
		assert_lacks(nic_rings(), "xdp");
		nic_set("vsi.xdp_rings[0].", "count=8 next_to_clean=6 next_to_use=3");
		put_le(nic_at("vsi.xdp_rings[0].desc[128]"), 4, 1);
		assert_has(nic_rings(), is_ice ? "xdp-0 5 unknown\n" : "xdp-0 5 3\n");
	}
	nic_damage_each_member();
}

TEST(drivers_mlx5_shows_the_xdp_queues_that_are_open)
{
	BOOT();
	DECLARE("frag", "buf:*1 map:8");
	DECLARE("fbc",
		"frags:*frag sz_m1:4 strides_offset:2 log_sz:1 log_stride:1 log_frag_strides:1");
	DECLARE("a_wq", "fbc:fbc cc:4");
	DECLARE("a_cq", "wq:a_wq");
	DECLARE("wqe_info", "num_wqebbs:1 num_pkts:1");
	DECLARE("db", "wqe_info:*wqe_info");
	DECLARE("xdpsq", "cc:2 pc:2 cq:a_cq wq:a_wq db:db");
	DECLARE("channel", "rq_xdpsq:xdpsq xdpsq:xdpsq");
	DECLARE("channels", "c:**channel num:4");
	DECLARE("mlx5e_priv", "channels:channels netdev:w");
	open_for_xdp("mlx5_core", "mlx5e_priv", "netdev");
	nic_set("channels.", "num=1");
	nic_set("channels.c[0].xdpsq.",
		"pc=5 wq.fbc.sz_m1=7 wq.fbc.frags[0].map=1 db.wqe_info[0].num_wqebbs=2 "
		"cq.wq.fbc.log_sz=2 cq.wq.fbc.log_stride=6 cq.wq.fbc.log_frag_strides=6");
	/* The first entry is the device's, and the second not yet. */
	put_le(nic_at("channels.c[0].xdpsq.cq.wq.fbc.frags[0].buf[127]"), 1, 0xf1);
	assert_has(nic_rings(), "xdp-redirect-0 5 2\n");
	assert_lacks(nic_rings(), "xdp-0");
	nic_damage_each_member();
}

TEST(drivers_mlx4_has_xdp_rings_as_a_second_kind)
{
	BOOT();
	DECLARE("tx_info", "nr_txbb:4");
	DECLARE("a_ring", "last_nr_txbb:4 cons:4 prod:4 size:4 buf:*1 tx_info:*tx_info");
	DECLARE("mcq", "cons_index:4");
	DECLARE("a_cq", "mcq:mcq size:4 buf:*1");
	DECLARE("mlx4_en_priv", "dev:w tx_ring_num:4[2] rx_ring_num:4 cqe_factor:4 cqe_size:4 "
				"tx_ring:**a_ring[2] tx_cq:**a_cq[2]");
	open_for_xdp("mlx4_en", "mlx4_en_priv", "dev");
	nic_set("", "tx_ring_num[1]=1 cqe_size=32 tx_cq[1][0].size=4 tx_cq[1][0].buf[63]=0x80");
	nic_set("tx_ring[1][0].",
		"size=8 cons=0xffffffff last_nr_txbb=1 prod=3 buf[0]=0 tx_info[0].nr_txbb=1");
	assert_string_equal(nic_rings(), "xdp-0 3 1\n");
	nic_damage_each_member();
}

TEST(drivers_ena_has_xdp_rings_after_the_others_and_bnxt_before)
{
	BOOT();
	DECLARE("desc_addr", "virt_addr:*1");
	DECLARE("io_cq",
		"cdesc_addr:desc_addr q_depth:2 head:2 phase:1 cdesc_entry_size_in_bytes:1");
	DECLARE("ena_ring", "ena_com_io_cq:*io_cq next_to_use:2 next_to_clean:2 ring_size:4");
	DECLARE("ena_adapter",
		"netdev:w num_io_queues:4 tx_ring:ena_ring[4] xdp_first_ring:4 xdp_num_queues:4");
	open_for_xdp("ena", "ena_adapter", "netdev");
	nic_set("", "xdp_first_ring=2 xdp_num_queues=1 tx_ring[2].ring_size=8 "
		    "tx_ring[2].next_to_use=3");
	nic_set("tx_ring[2].ena_com_io_cq.",
		"q_depth=8 phase=1 cdesc_entry_size_in_bytes=8 cdesc_addr.virt_addr[3]=1");
	assert_string_equal(nic_rings(), "xdp-0 3 1\n");

	BOOT();
	DECLARE("cp_ring", "cp_raw_cons:4 cp_desc_ring:**1");
	DECLARE("tx_info", "tx_cpr:*cp_ring tx_prod:2 tx_cons:2");
	DECLARE("bnxt", "dev:w tx_ring:*tx_info rx_nr_rings:4 tx_nr_rings_xdp:4 tx_ring_mask:4 "
			"cp_ring_mask:4 cp_nr_pages:4");
	open_for_xdp("bnxt_en", "bnxt", "dev");
	nic_set("", "tx_nr_rings_xdp=1 tx_ring_mask=7 cp_ring_mask=7 cp_nr_pages=1 "
		    "tx_ring[0].tx_prod=3 tx_ring[0].tx_cpr.cp_desc_ring[0][0]=0");
	assert_string_equal(nic_rings(), "xdp-0 3 unknown\n");
	nic_damage_each_member();
}

TEST(drivers_i40e_shows_how_many_vfs_it_has_and_which_misbehaved)
{
	BOOT();
	fake_enumerator(kernel, "I40E_VF_STATE_DISABLED", 3);
	DECLARE("device", "parent:*device");
	DECLARE("net_device", "dev:device");
	DECLARE("pci_sriov", "num_VFs:2");
	DECLARE("pci_dev", "sriov:*pci_sriov dev:device");
	DECLARE("i40e_vf", "num_mdd_events:8 vf_states:w");
	DECLARE("i40e_pf", "pdev:*pci_dev vf:*i40e_vf num_alloc_vfs:4");
	DECLARE("i40e_vsi", "netdev:*net_device back:*i40e_pf");
	DECLARE("i40e_netdev_priv", "vsi:*i40e_vsi");
	nic_open("i40e", "i40e_netdev_priv", "vsi.netdev")->has_vfs = true;
	nic_point("vsi.netdev.dev.parent", nic_at("vsi.back.pdev.dev"));
	nic_set("vsi.back.", "pdev.sriov.num_VFs=3 num_alloc_vfs=3 vf[0].vf_states=3 "
			     "vf[2].vf_states=8 vf[2].num_mdd_events=11");
	nic_rings();
	assert_string_equal(nic_flags(),
			    "num_VFs=3, I40E_VF_STATE_DISABLED on VF 2, num_mdd_events=11 on VF 2");
	nic_damage_each_member();
}

TEST(drivers_ice_has_its_vfs_in_a_table_or_an_array)
{
	for (int is_table = 0; is_table < 2; is_table++) {
		BOOT();
		DECLARE("mdd_events", "count:2 last_printed:2");
		DECLARE("a_node", "next:w pprev:w");
		DECLARE("a_head", "first:w");
		DECLARE("ice_vf",
			"vf_id:2 entry:a_node mdd_rx_events:mdd_events mdd_tx_events:mdd_events");
		DECLARE("ice_vfs", "table:a_head[4]");
		DECLARE("ice_pf",
			is_table ? "vfs:ice_vfs memory:ice_vf[2]" : "vf:*ice_vf num_alloc_vfs:2");
		DECLARE("ice_vsi",
			is_table ? "netdev:w back:*ice_pf vf:*ice_vf" : "netdev:w back:*ice_pf");
		DECLARE("ice_netdev_priv", "vsi:*ice_vsi");
		nic_open("ice", "ice_netdev_priv", "vsi.netdev");
		nic_set(is_table ? "vsi.back.memory" : "vsi.back.vf",
			"[0].mdd_rx_events.count=1 [1].vf_id=1 [1].mdd_tx_events.count=4");
		if (is_table) {
			nic_point("vsi.back.vfs.table[2].first",
				  nic_at("vsi.back.memory[0].entry"));
			nic_point("vsi.back.memory[0].entry.next",
				  nic_at("vsi.back.memory[1].entry"));
		} else {
			nic_set("vsi.back.", "num_alloc_vfs=2");
		}
		nic_rings();
		assert_string_equal(nic_flags(),
				    "mdd_rx_events=1 on VF 0, mdd_tx_events=4 on VF 1");
	}
	nic_damage_each_member();
}

TEST(drivers_iavf_names_the_request_that_its_pf_has_not_answered)
{
	BOOT();
	fake_enumerator(kernel, "VIRTCHNL_OP_ENABLE_QUEUES", 8);
	fake_enumerator(kernel, "VIRTCHNL_OP_DISABLE_QUEUES", 9);
	DECLARE("iavf_adapter", "netdev:w current_op:4 aq_required:8");
	nic_open("iavf", "iavf_adapter", "netdev");
	nic_rings();
	assert_string_equal(nic_flags(), "");
	nic_set("", "current_op=9 aq_required=4");
	nic_rings();
	assert_string_equal(nic_flags(), "current_op=9, VIRTCHNL_OP_DISABLE_QUEUES, aq_required=4");
	nic_damage_each_member();
}
