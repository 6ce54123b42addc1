// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_idpf_takes_its_own_completions_from_those_of_the_group)
{
	for (int has_pool = 0; has_pool < 2; has_pool++) {
		BOOT();
		fake_enumerator(kernel, "__IDPF_Q_GEN_CHK", 0);
		fake_enumerator(kernel, "__IDPF_Q_FLOW_SCH_EN", 2);
		fake_enumerator(kernel, "LIBETH_SQE_SKB", 4);
		DECLARE("libeth_sqe", "type:4 skb:w");
		DECLARE("compl_queue", "comp:*1 flags:w[1] desc_count:4 next_to_clean:4");
		DECLARE("txq_group", "num_txq:2 txqs:w[4] complq:*compl_queue");
		DECLARE("tx_queue", "tx_buf:*libeth_sqe txq_grp:*txq_group flags:w[1] desc_count:2 "
				    "next_to_use:2 next_to_clean:2");
		if (has_pool)
			DECLARE("tx_queue", "buf_pool_size:4");
		DECLARE("rx_queue", "desc_ring:*1 flags:w[1] desc_count:2 next_to_clean:2");
		DECLARE("rxq_set", "rxq:rx_queue");
		DECLARE("splitq", "num_rxq_sets:2 rxq_sets:*rxq_set[2]");
		DECLARE("rxq_group", "splitq:splitq");
		DECLARE("idpf_vport",
			"txqs:**tx_queue num_rxq_grp:2 rxq_grps:*rxq_group rxq_model:4 netdev:w");
		DECLARE("idpf_netdev_priv", "vport:*idpf_vport");
		nic_open("idpf", "idpf_netdev_priv", "vport.netdev");
		nic_set("vport.", "num_rxq_grp=1 rxq_model=1 rxq_grps[0].splitq.num_rxq_sets=1");
		nic_set("vport.rxq_grps[0].splitq.rxq_sets[0].rxq.", "flags[0]=1 desc_count=4");
		put_le(nic_at("vport.rxq_grps[0].splitq.rxq_sets[0].rxq.desc_ring") + 4, 2,
		       1 << 14 | 60);
		/* A cleaned buffer keeps its pointer, and the consumer lags. */
		nic_set("vport.txqs[0].",
			"flags[0]=4 desc_count=64 next_to_use=40 tx_buf[3].skb=99 tx_buf[4].type=4 "
			"tx_buf[4].skb=8 tx_buf[5].type=3 tx_buf[6].type=4 tx_buf[6].skb=16");
		if (has_pool)
			nic_set("vport.txqs[0].", "buf_pool_size=100");
		nic_set("vport.txqs[0].txq_grp.",
			"num_txq=2 complq.flags[0]=1 complq.desc_count=8");
		nic_point("vport.txqs[0].txq_grp.txqs[1]", nic_at("vport.txqs[0]"));

		uint64_t cq = nic_at("vport.txqs[0].txq_grp.complq.comp");

		/* The other queue's packet, and this one's descriptors. */
		put_le(cq, 2, 1 << 15 | 2 << 11);
		put_le(cq + 8, 2, 1 << 15 | 4 << 11 | 1);
		assert_string_equal(nic_rings(), has_pool ? "tx-0 2 0 8 16\nrx-0 unknown 1\n"
							  : "tx-0 unknown 0\nrx-0 unknown 1\n");
		put_le(cq + 16, 2, 1 << 15 | 2 << 11 | 1);
		assert_has(nic_rings(), has_pool ? "tx-0 2 1 8 16\n" : "tx-0 unknown 1\n");
		nic_set("vport.txqs[0].", "flags[0]=0");
		assert_has(nic_rings(), "tx-0 40 unknown 8 16\n");
	}
	nic_damage_each_member();
}

TEST(drivers_idpf_log)
{
	BOOT();
	assert_logged("idpf", "idpf 0000:00:01.0 eth0: Detected Tx timeout: Count 1, Queue 5",
		      LOG_HANG, 5);
	assert_logged("idpf", "idpf 0000:00:01.0: Device HW Reset initiated", LOG_RESET, NO_INDEX);
	assert_logged("idpf", "idpf 0000:00:01.0: Device reset timeout!", LOG_RESET_FAILED,
		      NO_INDEX);
	assert_logged("idpf", "idpf 0000:00:01.0: Transaction timed-out (op 524, 60000ms)",
		      LOG_DEVICE_ERROR, NO_INDEX);
}
