// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_mana_goes_by_the_lap_in_the_owner_bits)
{
	for (uint64_t lap = 6; lap < 9; lap++) {
		BOOT();
		DECLARE("sk_buff", "next:w prev:w");
		DECLARE("gdma_queue", "queue_mem_ptr:*1 queue_size:4 head:4");
		DECLARE("mana_cq", "gdma_cq:*gdma_queue");
		DECLARE("mana_txq",
			"gdma_sq:*gdma_queue pending_skbs:sk_buff_head pending_sends:4");
		DECLARE("mana_tx_qp", "txq:mana_txq tx_cq:mana_cq");
		DECLARE("mana_rxq", "rx_cq:mana_cq num_rx_buf:4");
		DECLARE("mana_port_context",
			"ndev:w tx_qp:*mana_tx_qp rxqs:**mana_rxq num_queues:4");
		nic_open("mana", "mana_port_context", "ndev");
		nic_set("", "num_queues=1 rxqs[0].num_rx_buf=4");
		nic_set("tx_qp[0].txq.",
			"gdma_sq.queue_size=256 pending_sends=2 pending_skbs.qlen=2");

		uint64_t head = nic_at("tx_qp[0].txq.pending_skbs");
		uint64_t second = fake_new(kernel, "sk_buff"), first = fake_new(kernel, "sk_buff");
		const char *queues[] = { "tx_qp[0].tx_cq.gdma_cq.", "rxqs[0].rx_cq.gdma_cq." };

		fake_list_init(kernel, head);
		fake_list_append(kernel, head, first);
		fake_list_append(kernel, head, second);
		for (uint64_t written = 0; written < 3; written++) {
			for (size_t i = 0; i < 2; i++) {
				uint64_t base = nic_at(text_of("%squeue_mem_ptr", queues[i]));

				nic_set(queues[i], "queue_size=256 head=%" PRIu64, 4 * lap + 3);
				for (uint64_t at = 4 * lap - 1; at < 4 * lap + 3 + written; at++)
					put_le(base + at % 4 * 64 + 60, 4, at / 4 % 8 << 29);
			}
			assert_string_equal(nic_rings(),
					    text_of("tx-0 2 %" PRIu64 " %" PRIu64 " %" PRIu64
						    "\nrx-0 4 %" PRIu64 "\n",
						    written, first, second, written));
		}
	}
	nic_damage_each_member();
}

TEST(drivers_mana_log)
{
	BOOT();
	assert_logged("mana", "mana 7870:00:00.0: HWC: Request timed out!", LOG_DEVICE_ERROR,
		      NO_INDEX);
	assert_logged("mana", "mana 7870:00:00.0 eth1: Failed to fence RQ 2: timed out",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("mana", "mana 7870:00:00.0 eth1: TX: CQE error 39", LOG_ERROR, NO_INDEX);
}
