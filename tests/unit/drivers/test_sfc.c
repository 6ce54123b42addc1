// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

#define TX_EVENT(label, index) (UINT64_C(2) << 60 | (label) << 16 | (index))

TEST(drivers_sfc_adds_up_the_queues_of_a_channel)
{
	for (int is_indirect = 0; is_indirect < 2; is_indirect++) {
		BOOT();
		DECLARE("efx_buffer", "addr:*1");
		DECLARE("tx_buffer", "skb:w flags:2");
		DECLARE("tx_queue", "buffer:*tx_buffer ptr_mask:4 initialised:1 timestamping:1 "
				    "read_count:4 insert_count:4");
		DECLARE("rx_queue", "ptr_mask:4 added_count:4 removed_count:4");
		DECLARE("efx_channel", "eventq:efx_buffer eventq_mask:4 eventq_read_ptr:4 "
				       "rx_queue:rx_queue tx_queue:tx_queue[4]");
		DECLARE("nic_type", "revision:4");
		DECLARE("efx_nic", "type:*nic_type channel:*efx_channel[4] txq_entries:4 "
				   "tx_channel_offset:4 n_rx_channels:4 n_tx_channels:4 net_dev:w");
		if (is_indirect) {
			DECLARE("efx_probe_data", "pci_dev:w efx:efx_nic");
			DECLARE("probe_pointer", "data:*efx_probe_data");
			nic_open("sfc", "probe_pointer", "data.efx.net_dev");
		} else {
			nic_open("sfc", "efx_nic", "net_dev");
		}

		const char *efx = is_indirect ? "data.efx." : "",
			   *channel = text_of("%schannel[0].", efx);
		uint64_t events = nic_at(text_of("%seventq.addr", channel));

		nic_set(efx, "type.revision=4 txq_entries=8 n_rx_channels=1 n_tx_channels=1");
		nic_set(channel, "eventq_mask=3 eventq_read_ptr=7 rx_queue.ptr_mask=7 "
				 "rx_queue.added_count=9 rx_queue.removed_count=2");
		for (int label = 0; label < 2; label++)
			nic_set(text_of("%stx_queue[%d].", channel, label),
				"initialised=1 ptr_mask=7 insert_count=1 buffer[0].flags=0x10");
		for (uint64_t i = 0; i < 4; i++)
			put_le(events + 8 * i, 8, UINT64_MAX);
		assert_string_equal(nic_rings(), "tx-0 0 0\nrx-0 7 0\n");
		nic_set(text_of("%stx_queue[1].", channel),
			"read_count=14 insert_count=19 buffer[6].flags=1 buffer[6].skb=99 "
			"buffer[0].flags=2 buffer[0].skb=8 buffer[2].flags=2 buffer[2].skb=16");
		/* Half of an event. */
		put_le(events + 24, 4, 0);
		assert_string_equal(nic_rings(), "tx-0 5 0 8 16\nrx-0 7 0\n");
		put_le(events + 24, 8, 60);
		put_le(events, 8, TX_EVENT(1, 0));
		assert_string_equal(nic_rings(), "tx-0 5 3 8 16\nrx-0 7 1\n");
		put_le(events + 8, 8, TX_EVENT(1, 2));
		assert_string_equal(nic_rings(), "tx-0 5 5 8 16\nrx-0 7 1\n");
		nic_set(efx, "type.revision=3");
		assert_string_equal(nic_rings(), "tx-0 5 unknown 8 16\nrx-0 7 1\n");
	}
	nic_damage_each_member();
}

TEST(drivers_sfc_log)
{
	BOOT();
	assert_logged("sfc", "sfc 0000:01:00.0 eth0: MC command 0x2e inlen 8 mode 1 timed out",
		      LOG_DEVICE_ERROR, NO_INDEX);
	assert_logged("sfc",
		      "sfc 0000:01:00.0 eth0: MC command 0x4a inlen 8 failed rc=-95 (raw=95) arg=0",
		      LOG_REMARK, NO_INDEX);
	assert_logged(
		"sfc",
		"sfc 0000:01:00.0 eth0: MC command 0x80 inlen 100 failed rc=-22 (raw=22) arg=0",
		LOG_OTHER, NO_INDEX);
}
