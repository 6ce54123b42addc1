// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_xen_netfront_lists_an_skb_of_several_requests_once)
{
	BOOT();
	DECLARE("sring", "req_prod:4 req_event:4 rsp_prod:4");
	DECLARE("front_ring", "req_prod_pvt:4 rsp_cons:4 nr_ents:4 sring:*sring");
	DECLARE("netfront_queue", "tx:front_ring tx_skbs:w[8] rx:front_ring");
	DECLARE("netfront_info", "netdev:w queues:*netfront_queue broken:1");

	const struct hardware *hardware = &nic_open("vif", "netfront_info", "netdev")->hardware;

	assert_string_equal(nic_rings(), "");
	nic_set("queues[0].tx",
		".nr_ents=8 .rsp_cons=0xfffffffe .req_prod_pvt=1 .sring.rsp_prod=0xfffffffe "
		"_skbs[0]=4096 _skbs[1]=3 _skbs[2]=8192 _skbs[3]=8 _skbs[5]=4096");
	nic_set("queues[0].rx.", "nr_ents=8 rsp_cons=100 req_prod_pvt=108 sring.rsp_prod=100");
	assert_string_equal(nic_rings(), "tx-0 3 0 4096 8192\nrx-0 8 0\n");
	nic_set("queues[0].", "tx.sring.rsp_prod=0 rx.sring.rsp_prod=105");
	assert_string_equal(nic_rings(), "tx-0 3 2 4096 8192\nrx-0 8 5\n");
	assert_false(hardware->failed);
	/* The driver gives up on a backend that answers more than it was asked. */
	nic_set("", "queues[0].tx.sring.rsp_prod=9 broken=1");
	assert_lacks(nic_rings(), "tx-0 3");
	assert_true(hardware->failed);
	nic_damage_each_member();
}

TEST(drivers_xen_netfront_log)
{
	BOOT();
	assert_logged("vif", "net eth0: Illegal number of responses 300", LOG_ERROR, NO_INDEX);
	assert_logged("vif", "net eth0: Disabled for further use", LOG_DEVICE_ERROR, NO_INDEX);
}
