// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"
#include "rules/host.h"

TEST(drivers_qede_finds_each_class_behind_the_paths_that_only_receive)
{
	BOOT(.big_endian = true);
	DECLARE("net_device", "real_num_rx_queues:4");
	DECLARE("chain16", "prod_idx:2 cons_idx:2");
	DECLARE("indexes", "chain16:chain16");
	DECLARE("qed_chain", "u:indexes size:4");
	DECLARE("sw_tx_bd", "skb:w flags:1");
	DECLARE("sw_ring", "skbs:*sw_tx_bd");
	DECLARE("tx_queue", "sw_tx_cons:2 sw_tx_prod:2 num_tx_buffers:2 hw_cons_ptr:*2 "
			    "sw_tx_ring:sw_ring tx_pbl:qed_chain");
	DECLARE("rx_queue",
		"hw_cons_ptr:*2 filled_buffers:2 num_rx_buffers:2 rx_comp_ring:qed_chain");
	DECLARE("fastpath", "rxq:*rx_queue txq:*tx_queue xdp_tx:*tx_queue");
	DECLARE("qede_dev", "ndev:*net_device fp_array:*fastpath fp_num_rx:1 num_queues:2");

	struct net_device *device = nic_open("qede", "qede_dev", "ndev");

	device->queue_count = known(2);
	/* A generic XDP program has no rings. */
	device->has_xdp = true;
	nic_set("", "ndev.real_num_rx_queues=1 fp_num_rx=1 num_queues=2");
	nic_set("fp_array[1].txq[0].", "tx_pbl.size=8 tx_pbl.u.chain16.cons_idx=1 "
				       "tx_pbl.u.chain16.prod_idx=1 hw_cons_ptr[0]=0");
	nic_set("fp_array[1].txq[1].",
		"tx_pbl.size=8 tx_pbl.u.chain16.cons_idx=65534 tx_pbl.u.chain16.prod_idx=3 "
		"num_tx_buffers=7 sw_tx_cons=6 sw_tx_prod=1 sw_tx_ring.skbs[6].skb=8 "
		"sw_tx_ring.skbs[0].skb=16");
	nic_set("fp_array[0].rxq.",
		"num_rx_buffers=7 filled_buffers=7 rx_comp_ring.u.chain16.cons_idx=65535");

	uint64_t tx = nic_at("fp_array[1].txq[1].hw_cons_ptr"),
		 rx = nic_at("fp_array[0].rxq.hw_cons_ptr");

	put_le(tx, 2, 65534);
	put_le(rx, 2, 65535);
	assert_string_equal(nic_rings(), "tx-0 0 0\ntx-1 5 0 8 16\nrx-0 7 0\n");
	put_le(tx, 2, 1);
	put_le(rx, 2, 1);
	nic_set("fp_array[0].xdp_tx.",
		"tx_pbl.size=8 tx_pbl.u.chain16.prod_idx=4 hw_cons_ptr[0]=0");
	assert_string_equal(nic_rings(), "tx-0 0 0\ntx-1 5 3 8 16\nrx-0 7 2\nxdp-0 4 0\n");
	nic_damage_each_member();
}

TEST(drivers_qede_names_its_device_after_the_function)
{
	host_boot(2, 0);
	eth0->driver = "qede";
	log_at(AGO(3), "[qede_tx_timeout:596(eth0)]TX timeout on queue 1!");
	assert_has(host_verdict(""), "tx-not-completing eth0 1");
}

TEST(drivers_qede_log)
{
	BOOT();
	assert_logged("qede", "[qede_recovery_handler:2674(eth0)]Starting a recovery process",
		      LOG_RESET, NO_INDEX);
	assert_logged("qede", "[qede_recovery_handler:2674(eth0)]Recovery handling is done",
		      LOG_RESET_DONE, NO_INDEX);
	assert_logged(
		"qede",
		"qede 0000:05:00.0 eth0: Recovery handling has failed. Power cycle is needed.",
		LOG_RESET_FAILED, NO_INDEX);
	assert_logged("qede", "[qede_link_update:2640(eth0)]Link is up", LOG_LINK_UP, NO_INDEX);
}
