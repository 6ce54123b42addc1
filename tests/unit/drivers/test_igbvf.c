// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_igbvf_has_the_pointer_in_the_first_slot_and_the_skb_in_the_last)
{
	BOOT();
	DECLARE("igbvf_buffer", "skb:w time_stamp:w next_to_watch:*1");
	DECLARE("igbvf_ring",
		"desc:*1 count:4 next_to_use:2 next_to_clean:2 buffer_info:*igbvf_buffer");
	DECLARE("igbvf_adapter", "tx_ring:*igbvf_ring rx_ring:*igbvf_ring netdev:w");
	nic_open("igbvf", "igbvf_adapter", "netdev");

	uint64_t tx = nic_at("tx_ring.desc");

	nic_set("tx_ring.", "count=8 next_to_clean=6 next_to_use=3");
	nic_set("tx_ring.buffer_info",
		"[0].skb=8 [0].time_stamp=99300 [2].skb=16 [2].time_stamp=99800");
	nic_point("tx_ring.buffer_info[6].next_to_watch", tx);
	nic_point("tx_ring.buffer_info[1].next_to_watch", tx + 32);
	nic_set("rx_ring.", "count=8 next_to_clean=7 next_to_use=6 desc[0]=0");
	assert_string_equal(nic_rings(), "tx-0 5 0 8@7 16@2\nrx-0 7 0\n");
	put_le(tx + 12, 1, 1);
	put_le(nic_at("rx_ring.desc[120]"), 1, 1);
	assert_string_equal(nic_rings(), "tx-0 5 3 8@7 16@2\nrx-0 7 1\n");
	nic_damage_each_member();
}

TEST(drivers_igbvf_log)
{
	BOOT();
	assert_logged("igbvf", "igbvf 0000:01:10.0: PF still resetting", LOG_REMARK, NO_INDEX);
	assert_logged("igbvf", "igbvf 0000:01:10.0: Link is Down", LOG_LINK_DOWN, NO_INDEX);
	assert_logged("igbvf", "igbvf 0000:01:10.0: can't bring device back up after reset",
		      LOG_RESET_FAILED, NO_INDEX);
}
