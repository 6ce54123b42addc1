// SPDX-License-Identifier: GPL-2.0-or-later
/* e1000 and e1000e, which give many of their types the same names. */
#include "drivers/intel.h"

enum {
	PACKET_SPLIT = ROW_OWN
};

#define TX_ROWS                                                                                    \
	INTEL_INDEXES, [ROW_RING] = "^tx_ring", [ROW_LAST] = "buffer_info[#].next_to_watch",       \
		       [ROW_SKB] = "buffer_info[#].skb",                                           \
		       [ROW_STAMP] = "buffer_info[#].time_stamp", [ROW_NAPI] = "^napi"

static const struct ring_layout e1000_tx = {
	.tx = true,
	.rows = { TX_ROWS, [ROW_IRQ] = "^pdev.irq" },
	.count = 1,
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.read = done_by_packet,
};

static const struct ring_layout e1000_rx = {
	.rows = { INTEL_INDEXES, [ROW_RING] = "^rx_ring", [ROW_NAPI] = "^napi",
		  [ROW_IRQ] = "^pdev.irq" },
	.count = 1,
	.stride = 16,
	.fields = LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 2, 0, 0),
		       HEX("status", 12, 1, 0, 0), BIT("DD", 12, 0), HEX("errors", 13, 1, 0, 0)),
	.done = BIT("DD", 12, 0),
	.read = done_but_for_last,
};

static const struct driver e1000 = {
	.names = "e1000",
	.log = LIST(log_row, { "Detected Tx Unit Hang*Tx Queue*<#>", LOG_HANG },
		    { "Reset adapter", LOG_RESET }, { ": Hardware Error", LOG_RESET_FAILED }),
	.reset_functions = "e1000_reset_task e1000_reinit_locked e1000_reset e1000_down "
			   "e1000_down_and_stop e1000_close",
	.module = "e1000",
	.type = "e1000_adapter",
	.marker = "tx_fifo_head",
	.netdev = "netdev",
	.pause_frames = "stats.xoffrxc",
	.rx_missed = "stats.mpc",
	.flags = LIST(flag, STATE_BIT("flags", "__E1000_RESETTING", RESETTING),
		      STATE_BIT("flags", "__E1000_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count"),
		      COUNTER("alloc_rx_buff_failed", "alloc_rx_buff_failed")),
	.layouts = { &e1000_tx, &e1000_rx },
};
DRIVER(e1000);

/* With MSI-X the transmit interrupt's own handler cleans the ring, and no NAPI does. */
static void read_e1000e_tx(struct reading *reading)
{
	if (row_object(reading, ROW_IRQ, 0).address != row_find(reading, "^pdev.irq", 0).address)
		reading->ring.napi = 0;
	done_by_packet(reading);
}

static const struct ring_layout e1000e_tx = {
	.tx = true,
	.rows = { TX_ROWS, [ROW_IRQ] = "^msix_entries[1].vector ^pdev.irq" },
	.count = 1,
	.stride = 16,
	.fields = INTEL_TX_FIELDS,
	.done = INTEL_TX_DD,
	.read = read_e1000e_tx,
};

static void read_e1000e_rx(struct reading *reading)
{
	if (row_number(reading, PACKET_SPLIT, 0))
		reading->descriptors.stride = 32;
	/* The driver moves the tail only to every sixteenth slot. */
	done_short_of_tail(reading, (reading->ring.producer.value + 15) % 16 + 1);
}

static const struct ring_layout e1000e_rx = {
	.rows = { INTEL_INDEXES, [ROW_RING] = "^rx_ring", [ROW_NAPI] = "^napi",
		  [ROW_IRQ] = "^msix_entries[0].vector ^pdev.irq",
		  [PACKET_SPLIT] = "^rx_ps_pages" },
	.count = 1,
	.stride = 16,
	.fields = INTEL_RX_FIELDS,
	.done = BIT("DD", 8, 0),
	.read = read_e1000e_rx,
};

static const struct driver e1000e = {
	.names = "e1000e",
	.log = LIST(log_row, { "Detected Hardware Unit Hang", LOG_HANG },
		    { "Reset adapter", LOG_RESET }, { "ME firmware caused invalid", LOG_RESET },
		    { ": Hardware Error", LOG_RESET_FAILED }),
	.reset_functions = "e1000_reset_task e1000e_reinit_locked e1000e_reset e1000e_down "
			   "e1000e_close",
	.module = "e1000e",
	.type = "e1000_adapter",
	.marker = "flags2",
	.netdev = "netdev",
	.pause_frames = "stats.xoffrxc",
	.rx_missed = "stats.mpc",
	.firmware = "eeprom_vers",
	.firmware_format = "%12:4d.%4:8d-%0:4d",
	.flags = LIST(flag, STATE_BIT("state", "__E1000_RESETTING", RESETTING),
		      STATE_BIT("state", "__E1000_DOWN", NOTED),
		      COUNTER("tx_timeout_count", "tx_timeout_count"),
		      COUNTER("alloc_rx_buff_failed", "alloc_rx_buff_failed")),
	.layouts = { &e1000e_tx, &e1000e_rx },
};
DRIVER(e1000e);
