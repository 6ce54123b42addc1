// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_bnx2x_counts_packets_and_skips_the_links_between_pages)
{
	BOOT(.big_endian = true);
	DECLARE("sw_tx_bd", "skb:w first_bd:2");
	DECLARE("txdata", "tx_buf_ring:*sw_tx_bd tx_pkt_prod:2 tx_pkt_cons:2 tx_cons_sb:*2");
	DECLARE("fast_path_cqe", "rest:1[60] marker:4");
	DECLARE("rx_cqe", "fast_path_cqe:fast_path_cqe");
	DECLARE("fastpath", "rx_comp_ring:*rx_cqe rx_bd_prod:2 rx_bd_cons:2 rx_comp_cons:2");
	DECLARE("bnx2x", "fp:*fastpath bnx2x_txq:*txdata dev:w num_ethernet_queues:4");
	nic_open("bnx2x", "bnx2x", "dev");
	nic_point("bnx2x_txq[0].tx_buf_ring",
		  fake_alloc(kernel, 4096 * fake_sizeof(kernel, "sw_tx_bd"), 8));
	nic_set("bnx2x_txq[0].",
		"tx_pkt_cons=65535 tx_pkt_prod=1 tx_buf_ring[4095].skb=8 tx_buf_ring[0].skb=16");
	put_le(nic_at("bnx2x_txq[0].tx_cons_sb"), 2, 65535);
	/* Slots 508, 509, and 512 to 514. The link in entry 63 has no marker. */
	nic_set("", "num_ethernet_queues=1");
	nic_set("fp[0].", "rx_bd_cons=508 rx_bd_prod=4611 rx_comp_cons=4158 "
			  "rx_comp_ring[62].fast_path_cqe.marker=0xffffffff "
			  "rx_comp_ring[64].fast_path_cqe.marker=0xffffffff "
			  "rx_comp_ring[65].fast_path_cqe.marker=0xffffffff");
	assert_string_equal(nic_rings(), "tx-0 2 0 8 16\nrx-0 5 0\n");
	put_le(nic_at("bnx2x_txq[0].tx_cons_sb"), 2, 0);
	nic_set("fp[0].", "rx_comp_ring[62].fast_path_cqe.marker=0");
	assert_string_equal(nic_rings(), "tx-0 2 1 8 16\nrx-0 5 1\n");
	nic_set("fp[0].", "rx_comp_ring[64].fast_path_cqe.marker=0");
	assert_string_equal(nic_rings(), "tx-0 2 1 8 16\nrx-0 5 2\n");
	nic_damage_each_member();
}

TEST(drivers_bnx2x_log)
{
	BOOT();
	assert_logged("bnx2x", "bnx2x: [bnx2x_fw_command:3044(eth0)]FW failed to respond!",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("bnx2x", "bnx2x 0000:01:00.0 eth0: Recovery failed. Power cycle needed",
		      LOG_RESET_FAILED, NO_INDEX);
}
