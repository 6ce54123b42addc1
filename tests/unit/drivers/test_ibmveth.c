// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_ibmveth_has_only_a_receive_queue)
{
	for (unsigned toggle = 0; toggle < 2; toggle++) {
		BOOT(.big_endian = toggle);
		DECLARE("buff_pool", "size:4 available:4");
		DECLARE("rx_q", "index:8 num_slots:8 toggle:8 queue_addr:*1");
		DECLARE("ibmveth_adapter",
			"netdev:w rx_buff_pool:buff_pool[5] rx_queue:rx_q tx_send_failed:8");
		nic_open("ibmveth", "ibmveth_adapter", "netdev");
		nic_set("",
			"rx_buff_pool[0].available=3 rx_buff_pool[4].available=2 tx_send_failed=9 "
			"rx_queue.num_slots=7 rx_queue.index=6 rx_queue.toggle=%u",
			toggle);
		for (unsigned written = 0; written < 3; written++) {
			for (uint64_t at = 6; at < 13; at++)
				put_be32(nic_at("rx_queue.queue_addr") + at % 7 * 16,
					 (toggle ^ (at > 6) ^ (at >= 6 + written)) << 31);
			assert_string_equal(nic_rings(), text_of("rx-0 5 %u\n", written));
		}
		assert_string_equal(nic_flags(), "tx_send_failed=9");
	}
	nic_damage_each_member();
}

TEST(drivers_ibmveth_log)
{
	BOOT();
	assert_logged("ibmveth", "ibmveth 30000002 eth0: tx: h_send_logical_lan failed with rc=-4",
		      LOG_ERROR, NO_INDEX);
	assert_logged("ibmveth", "ibmveth 30000002 eth0: h_register_logical_lan failed with -4",
		      LOG_DEVICE_ERROR, NO_INDEX);
}
