// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_cxgb4_does_not_judge_what_the_device_need_not_have_reported)
{
	BOOT();
	DECLARE("sw_desc", "skb:w");
	DECLARE("sge_txq", "size:4 cidx:4 pidx:4 sdesc:*sw_desc stat:*1");
	DECLARE("eth_txq", "q:sge_txq");
	DECLARE("sge_rspq", "cidx:4 gen:1 desc:*1 iqe_len:4 size:4");
	DECLARE("sge_fl", "avail:4 size:4");
	DECLARE("eth_rxq", "rspq:sge_rspq fl:sge_fl");
	DECLARE("sge", "ethtxq:eth_txq[4] ethrxq:eth_rxq[4]");
	DECLARE("adapter", "sge:sge port:w[4]");
	DECLARE("port_info", "adapter:*adapter nqsets:1 first_qset:1");
	nic_open("cxgb4", "port_info", "adapter.port[1]");
	nic_set("", "nqsets=1 first_qset=2");
	nic_set("adapter.sge.ethtxq[2].q.", "size=100 cidx=90 pidx=40 sdesc[95].skb=8");
	nic_set("adapter.sge.ethrxq[2].",
		"fl.size=72 fl.avail=64 rspq.size=7 rspq.iqe_len=64 rspq.gen=1 rspq.desc[0]=0");

	uint64_t cidx = nic_at("adapter.sge.ethtxq[2].q.stat") + 4;

	put_be16(cidx, 40);
	assert_string_equal(nic_rings(), "tx-0 50 50 8\nrx-0 64 0\n");
	put_be16(cidx, 8);
	assert_string_equal(nic_rings(), "tx-0 50 unknown 8\nrx-0 64 0\n");
	put_be16(cidx, 90);
	assert_string_equal(nic_rings(), "tx-0 50 0 8\nrx-0 64 0\n");
	put_le(nic_at("adapter.sge.ethrxq[2].rspq.desc") + 56, 1, 0x80);
	assert_string_equal(nic_rings(), "tx-0 50 unknown 8\nrx-0 64 1\n");
	nic_damage_each_member();
}

TEST(drivers_cxgb4_log)
{
	BOOT();
	assert_logged("cxgb4", "cxgb4 0000:02:00.4: encountered fatal error, adapter stopped",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("cxgb4", "cxgb4 0000:02:00.4: command 0x8 in mailbox 4 timed out",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("cxgb4", "cxgb4 0000:02:00.4: Port 1 link down, reason: Remote Fault",
		      LOG_REMARK, NO_INDEX);
	assert_logged("cxgb4", "cxgb4 0000:02:00.4: Failed to setup tc on port 1. Link Down?",
		      LOG_ERROR, NO_INDEX);
	assert_logged("cxgb4",
		      "cxgb4 0000:02:00.4 eth1: link up, 100Gbps, full-duplex, Tx/Rx PAUSE",
		      LOG_LINK_UP, NO_INDEX);
}
