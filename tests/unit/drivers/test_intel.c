// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each transmit ring has 8 slots and holds skb 1 in slots 6, 7 and 0, and skb 2 in slots 1 and 2.
 * Each receive ring has 7 buffers posted from slot 7 on, of which the device has filled two.
 */
#include "nic.h"

#define INDEXES "count:2 next_to_use:2 next_to_clean:2 desc:*1 "
#define DAMAGED "tx-0 is not all in the dump, or holds impossible values"

static uint64_t descriptor(const char *ring, size_t stride, size_t slot)
{
	return nic_at(text_of("%sdesc", ring)) + stride * slot;
}

static void set_indexes(const char *tx, const char *rx)
{
	nic_set(tx, "count=8 next_to_clean=6 next_to_use=3 desc[0]=0");
	nic_set(rx, "count=8 next_to_clean=7 next_to_use=6");
}

static void receive_two(const char *rx, size_t stride, size_t offset, size_t size, uint64_t value)
{
	put_le(descriptor(rx, stride, 7) + offset, size, value);
	put_le(descriptor(rx, stride, 0) + offset, size, value);
}

/* The first slot points to the last. A cleaned one has lost that pointer, but not its skb. */
static void queue_two(const char *tx, const char *slots)
{
	nic_set(text_of("%s%s", tx, slots), "[6].skb=1 [7].skb=9 [1].skb=2 [5].skb=8");
	nic_point(text_of("%s%s[6].next_to_watch", tx, slots), descriptor(tx, 16, 0));
	nic_point(text_of("%s%s[1].next_to_watch", tx, slots), descriptor(tx, 16, 2));
}

/* The device finishes one packet, and then the other. */
static void check_progress(const char *tx, size_t offset, uint8_t done, const char *skbs)
{
	assert_string_equal(nic_rings(), text_of("tx-0 5 0 %s\nrx-0 7 2\n", skbs));
	put_le(descriptor(tx, 16, 0) + offset, 1, done);
	assert_string_equal(nic_rings(), text_of("tx-0 5 3 %s\nrx-0 7 2\n", skbs));
	put_le(descriptor(tx, 16, 2) + offset, 1, done);
	assert_string_equal(nic_rings(), text_of("tx-0 5 5 %s\nrx-0 7 2\n", skbs));
	nic_set(tx, "next_to_use=8");
	assert_string_equal(nic_rings(), "rx-0 7 2\n" DAMAGED);
}

TEST(drivers_e1000_and_e1000e_name_the_last_slot_by_its_index)
{
	for (int form = 0; form < 3; form++) {
		BOOT(.big_endian = form == 1);
		DECLARE("e1000_buffer", "skb:w time_stamp:w next_to_watch:2");
		DECLARE("e1000_ring", INDEXES "buffer_info:*e1000_buffer");
		DECLARE("e1000_adapter", "netdev:w tx_ring:*e1000_ring rx_ring:*e1000_ring");
		DECLARE("e1000_adapter", form ? "flags2:4 rx_ps_pages:4" : "tx_fifo_head:4");
		nic_open(form ? "e1000e" : "e1000", "e1000_adapter", "netdev");
		set_indexes("tx_ring.", "rx_ring.");
		nic_set("tx_ring.buffer_info",
			"[6].next_to_watch=0 [6].time_stamp=99300 [0].skb=1 [0].time_stamp=99300 "
			"[1].next_to_watch=2 [1].time_stamp=99800 [2].skb=2 [2].time_stamp=99800");
		if (form == 2)
			nic_set("", "rx_ps_pages=1");
		receive_two("rx_ring.", form == 2 ? 32 : 16, form ? 8 : 12, 1, 1);
		check_progress("tx_ring.", 12, 1, "1@7 2@2");
	}
}

TEST(drivers_igb_igc_and_ixgbe_ignore_what_a_lap_left_behind)
{
	static const char *const names[] = { "igb", "igc", "ixgbe" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *adapter;

		BOOT(.word_size = i == 1 ? 4 : 8);
		adapter = text_of("%s_adapter", names[i]);
		DECLARE("tx_buffer", "next_to_watch:*1 time_stamp:w skb:w");
		DECLARE("a_ring", INDEXES "tx_buffer_info:*tx_buffer");
		DECLARE(adapter,
			"netdev:w num_rx_queues:4 tx_ring:*a_ring[16] rx_ring:*a_ring[16]");
		nic_open(names[i], adapter, "netdev");
		nic_set("", "num_rx_queues=1");
		set_indexes("tx_ring[0].", "rx_ring[0].");
		queue_two("tx_ring[0].", "tx_buffer_info");
		nic_set("tx_ring[0].tx_buffer_info", "[6].time_stamp=99300 [1].time_stamp=99800");
		receive_two("rx_ring[0].", 16, 12, 2, 60);
		/* A refill clears the length, and leaves DD. */
		put_le(descriptor("rx_ring[0].", 16, 1) + 8, 1, 1);
		check_progress("tx_ring[0].", 12, 1, "1@7 2@2");
	}
}

TEST(drivers_iavf_and_ice_go_by_the_descriptors_type)
{
	for (int is_ice = 0; is_ice < 2; is_ice++) {
		const char *tx = is_ice ? "vsi.tx_rings[0]." : "tx_rings[0].";
		const char *rx = is_ice ? "vsi.rx_rings[0]." : "rx_rings[0].";

		BOOT();
		DECLARE("tx_buffer", "next_to_watch:*1 skb:w");
		DECLARE("a_ring",
			is_ice ? INDEXES "tx_buf:*tx_buffer" : INDEXES "tx_bi:*tx_buffer");
		DECLARE("iavf_adapter",
			"netdev:w num_active_queues:4 tx_rings:*a_ring rx_rings:*a_ring");
		DECLARE("ice_vsi",
			"netdev:w rx_rings:**a_ring tx_rings:**a_ring num_txq:2 num_rxq:2");
		DECLARE("ice_netdev_priv", "vsi:*ice_vsi");
		if (is_ice)
			nic_open("ice", "ice_netdev_priv", "vsi.netdev");
		else
			nic_open("iavf", "iavf_adapter", "netdev");
		nic_set("", is_ice ? "vsi.num_txq=1 vsi.num_rxq=1" : "num_active_queues=1");
		set_indexes(tx, rx);
		queue_two(tx, is_ice ? "tx_buf" : "tx_bi");
		/* A data descriptor with EOP and RS. */
		put_le(descriptor(tx, 16, 0) + 8, 1, 0x30);
		receive_two(rx, 32, 8, 1, 3);
		check_progress(tx, 8, 0x3f, "1 2");
	}
}

TEST(drivers_i40e_has_its_head_behind_the_ring_and_two_sizes_of_descriptor)
{
	const char *tx = "vsi.tx_rings[0].", *rx = "vsi.rx_rings[0].";

	for (size_t stride = 16; stride <= 32; stride *= 2) {
		BOOT();
		DECLARE("i40e_tx_buffer", "next_to_watch:*1 skb:w");
		DECLARE("i40e_ring", INDEXES "size:4 tx_bi:*i40e_tx_buffer");
		DECLARE("i40e_vsi",
			"netdev:w rx_rings:**i40e_ring tx_rings:**i40e_ring num_queue_pairs:2");
		DECLARE("i40e_netdev_priv", "vsi:*i40e_vsi");
		nic_open("i40e", "i40e_netdev_priv", "vsi.netdev");
		nic_set("vsi.", "num_queue_pairs=1");
		set_indexes(tx, rx);
		queue_two(tx, "tx_bi");
		nic_set(rx, "count=256 size=%zu next_to_clean=255 next_to_use=254", 256 * stride);
		put_le(descriptor(rx, stride, 255) + 8, 8, UINT64_C(60) << 38 | 3);
		put_le(descriptor(rx, stride, 0) + 8, 8, UINT64_C(60) << 38 | 3);
		put_le(descriptor(tx, 16, 8), 4, 6);
		assert_string_equal(nic_rings(), "tx-0 5 0 1 2\nrx-0 255 2\n");
		put_le(descriptor(tx, 16, 8), 4, 1);
		assert_string_equal(nic_rings(), "tx-0 5 3 1 2\nrx-0 255 2\n");
		put_le(descriptor(tx, 16, 8), 4, 5);
		assert_string_equal(nic_rings(), "rx-0 255 2\n" DAMAGED);
	}
}

TEST(drivers_say_what_is_missing_and_what_the_device_has_noted)
{
	BOOT();
	DECLARE("e1000_hw_stats", "mpc:8 xoffrxc:8");
	DECLARE("e1000_adapter", "netdev:w flags2:4 state:w eeprom_vers:2 stats:e1000_hw_stats");
	fake_enumerator(kernel, "__E1000_RESETTING", 1);
	nic_open("igb", "e1000_adapter", "netdev");
	assert_string_equal(nic_rings(), "`mod -s igb` loads the types of its rings");

	const struct hardware *hardware = &nic_open("e1000e", "e1000_adapter", "netdev")->hardware;

	nic_set("", "state=2 eeprom_vers=0x2010 stats.xoffrxc=5 stats.mpc=6");
	assert_has(nic_rings(), "e1000e lays out its rings in an unknown way: no tx_ring");
	assert_string_equal(hardware->firmware, "2.1-0");
	assert_string_equal(lines_join(&kernel->scope, &hardware->flags, 9), "__E1000_RESETTING");
	assert_true(hardware->resetting && hardware->pause_frames.value == 5 &&
		    hardware->rx_missed.value == 6);
	/* Debug info of another build has the members elsewhere. */
	nic_point("netdev", 8);
	assert_has(nic_rings(), "impossible values");
	assert_false(hardware->pause_frames.known);
}
