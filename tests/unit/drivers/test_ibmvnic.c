// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_ibmvnic_looks_each_finished_packet_up_in_its_pool)
{
	BOOT();
	DECLARE("sub_crq", "msgs:*1 size:4 cur:4 used:4");
	DECLARE("tx_buff", "skb:w num_entries:4");
	DECLARE("tx_pool", "tx_buff:*tx_buff num_buffers:4");
	DECLARE("rx_pool", "size:4 available:4");
	DECLARE("ibmvnic_adapter",
		"netdev:w tx_scrq:**sub_crq rx_scrq:**sub_crq rx_pool:*rx_pool tx_pool:*tx_pool "
		"tso_pool:*tx_pool "
		"req_tx_entries_per_subcrq:8 num_active_rx_scrqs:4 num_active_tx_scrqs:4");
	nic_open("ibmvnic", "ibmvnic_adapter", "netdev");
	nic_set("", "req_tx_entries_per_subcrq=5 num_active_rx_scrqs=1 num_active_tx_scrqs=1 "
		    "rx_pool[0].size=8 rx_pool[0].available=7");
	nic_set("tx_pool[0].", "num_buffers=4 tx_buff[2].skb=8 tx_buff[2].num_entries=1 "
			       "tx_buff[3].skb=16 tx_buff[3].num_entries=2");
	nic_set("tso_pool[0].", "num_buffers=4 tx_buff[2].skb=24 tx_buff[2].num_entries=3");
	nic_set("", "tx_scrq[0].size=4 tx_scrq[0].cur=3 tx_scrq[0].used=6 rx_scrq[0].size=4");

	uint64_t tx = nic_at("tx_scrq[0].msgs"), rx = nic_at("rx_scrq[0].msgs");

	assert_string_equal(nic_rings(), "tx-0 6 0 8 16 24\nrx-0 7 0\n");
	put_be16(tx + 96, 0x8002);
	put_be32(tx + 96 + 12, 2);
	put_be32(tx + 96 + 16, 0x80000002);
	put_le(rx, 1, 0x80);
	assert_string_equal(nic_rings(), "tx-0 6 4 8 16 24\nrx-0 7 1\n");
	nic_set("", "tx_scrq[0].used=0xffffffff");
	assert_string_equal(nic_rings(), "tx-0 unknown unknown\nrx-0 7 1\n");
	nic_damage_each_member();
}

TEST(drivers_ibmvnic_log)
{
	BOOT();
	assert_logged("ibmvnic", "ibmvnic 30000003: tx error 100", LOG_ERROR, NO_INDEX);
	assert_logged("ibmvnic", "ibmvnic 30000003: Migrated, re-enabling adapter", LOG_RESET,
		      NO_INDEX);
}
