// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"
#include "rules/host.h"

TEST(drivers_ixgbevf_and_ixgbe_have_rings_for_xdp)
{
	for (int is_vf = 0; is_vf < 2; is_vf++) {
		const char *driver = is_vf ? "ixgbevf" : "ixgbe", *adapter;

		BOOT();
		adapter = text_of("%s_adapter", driver);
		DECLARE("tx_buffer", "next_to_watch:*1 time_stamp:w skb:w");
		DECLARE("a_ring",
			"desc:*1 count:2 next_to_use:2 next_to_clean:2 tx_buffer_info:*tx_buffer");
		DECLARE(adapter, "netdev:w num_rx_queues:4 num_xdp_queues:4 tx_ring:*a_ring[8] "
				 "xdp_ring:*a_ring[8] rx_ring:*a_ring[8]");

		struct net_device *device = nic_open(driver, adapter, "netdev");
		uint64_t tx = nic_at("tx_ring[0].desc"), xdp = nic_at("xdp_ring[0].desc");

		nic_set("", "num_rx_queues=1");
		nic_set("rx_ring[0].", "count=8 next_to_use=7");
		put_le(nic_at("rx_ring[0].desc") + 12, 2, 60);
		nic_set("tx_ring[0].", "count=8 next_to_use=2 tx_buffer_info[0].skb=8 "
				       "tx_buffer_info[0].time_stamp=99300");
		nic_point("tx_ring[0].tx_buffer_info[0].next_to_watch", tx + 16);
		assert_string_equal(nic_rings(), "tx-0 2 0 8@7\nrx-0 7 1\n");

		device->has_xdp = true;
		nic_set("", "num_xdp_queues=1 xdp_ring[0].count=8 xdp_ring[0].next_to_use=1 "
			    "xdp_ring[0].tx_buffer_info[0].skb=16");
		nic_point("xdp_ring[0].tx_buffer_info[0].next_to_watch", xdp);
		put_le(tx + 16 + 12, 1, 1);
		assert_string_equal(nic_rings(), "tx-0 2 2 8@7\nrx-0 7 1\nxdp-0 1 0\n");
		put_le(xdp + 12, 1, 1);
		assert_has(nic_rings(), "xdp-0 1 1\n");
		assert_int_equal(device->hardware.rings.items[2].queue, NO_INDEX);
	}
	nic_damage_each_member();
}

TEST(drivers_ixgbevf_names_no_device_in_its_hang_line)
{
	for (int two = 0; two < 2; two++) {
		host_boot(2, 0);
		eth0->driver = "ixgbevf";
		if (two)
			add_nic("eth1", "0000:02:00.0", 2)->driver = "ixgbevf";
		log_at(AGO(3), "ixgbevf: Detected Tx Unit Hang; Tx Queue <1>; TDH, TDT <0>, <4>");
		assert_has(host_verdict(""), two ? "unknown" : "tx-not-completing eth0 1");
	}
}

TEST(drivers_ixgbevf_log)
{
	BOOT();
	assert_logged("ixgbevf",
		      "ixgbevf: Detected Tx Unit Hang XDP; Tx Queue <1>; TDH, TDT <0>, <4>",
		      LOG_HANG, NO_INDEX);
	assert_logged("ixgbevf", "ixgbevf 0000:00:03.0: Adapter removed", LOG_DEVICE_ERROR,
		      NO_INDEX);
	assert_logged("ixgbevf", "ixgbevf 0000:00:03.0: NIC Link is Up 10 Gbps", LOG_LINK_UP,
		      NO_INDEX);
}
