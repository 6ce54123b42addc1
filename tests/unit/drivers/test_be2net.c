// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_be2net_goes_by_the_word_with_the_valid_bit)
{
	BOOT();
	DECLARE("dma_mem", "va:*1");
	DECLARE("queue_info", "len:4 tail:4 head:4 used:4 dma_mem:dma_mem");
	DECLARE("be_obj", "q:queue_info cq:queue_info sent_skb_list:w[8]");
	DECLARE("be_adapter", "netdev:w num_evt_qs:2 num_tx_qs:2 tx_obj:be_obj[2] num_rx_qs:2 "
			      "rx_obj:be_obj[2] err_flags:1");

	const struct hardware *hardware = &nic_open("be2net", "be_adapter", "netdev")->hardware;

	nic_set("", "num_evt_qs=1 num_tx_qs=1 num_rx_qs=1");
	nic_set("tx_obj[0].", "q.len=8 q.tail=6 q.head=3 q.dma_mem.va[0]=0 cq.len=4 cq.tail=3 "
			      "sent_skb_list[6]=8 sent_skb_list[1]=16");
	nic_set("rx_obj[0].",
		"q.len=8 q.tail=5 q.head=5 q.used=8 q.dma_mem.va[0]=0 cq.len=4 cq.tail=3");

	uint64_t tx = nic_at("tx_obj[0].cq.dma_mem.va"), rx = nic_at("rx_obj[0].cq.dma_mem.va");

	/* The other words stay from the lap before. */
	put_le(tx, 4, 2);
	put_le(rx + 48 + 12, 4, 0xdeadbeef);
	assert_string_equal(nic_rings(), "tx-0 5 0 8 16\nrx-0 8 0\n");
	put_le(tx + 48 + 12, 4, 1U << 31);
	put_le(rx + 48 + 8, 4, 1U << 31);
	assert_string_equal(nic_rings(), "tx-0 5 3 8 16\nrx-0 8 1\n");
	put_le(tx + 12, 4, 1U << 31);
	nic_set("", "err_flags=4");
	assert_string_equal(nic_rings(), "tx-0 5 5 8 16\nrx-0 8 1\n");
	assert_false(hardware->failed);
	nic_set("", "err_flags=2");
	nic_rings();
	assert_true(hardware->failed);
	nic_damage_each_member();
}

TEST(drivers_be2net_log)
{
	BOOT();
	assert_logged("be2net", "be2net 0000:04:00.0: Initiating reset due to tx timeout",
		      LOG_HANG_AND_RESET, NO_INDEX);
	assert_logged("be2net", "be2net 0000:04:00.0: Resetting adapter", LOG_RESET, NO_INDEX);
	assert_logged("be2net", "be2net 0000:04:00.0: Resetting adapter to activate new FW",
		      LOG_OTHER, NO_INDEX);
	assert_logged("be2net", "be2net 0000:04:00.0: Error detected in the adapter",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("be2net", "be2net 0000:04:00.0: FW not responding", LOG_DEVICE_ERROR,
		      NO_INDEX);
	assert_logged("be2net", "be2net 0000:04:00.0: Adapter recovery successful", LOG_RESET_DONE,
		      NO_INDEX);
	assert_logged("be2net", "be2net 0000:04:00.0: Adapter recovery failed", LOG_RESET_FAILED,
		      NO_INDEX);
}
