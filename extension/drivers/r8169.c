// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define OWN BIT("own", 3, 7)
#define FIELDS LIST(bits, HEX("addr", 8, 8, 0, 0), NUMBER("len", 0, 2, 0, 14), OWN)
#define LINKS [ROW_NAPI] = "napi", [ROW_IRQ] = "irq pci_dev.irq"

enum {
	RX_CONSUMER = ROW_OWN
};

static const struct ring_layout tx = {
	.tx = true,
	.rows = { LINKS, [ROW_SIZE] = "tx_skb", [ROW_PRODUCER] = "cur_tx",
		  [ROW_CONSUMER] = "dirty_tx", [ROW_DESCRIPTORS] = "TxDescArray",
		  [ROW_SKB] = "tx_skb[#].skb" },
	.count = 1,
	.index_bits = 32,
	.stride = 16,
	.fields = FIELDS,
	.done = OWN,
	.done_value = { 0, true },
	.read = done_by_descriptor,
};

/* The driver copies each frame and gives the buffer straight back, so all are always posted. */
static void read_rx(struct reading *reading)
{
	uint64_t consumer = row_number(reading, RX_CONSUMER, 0);

	ring_set_indexes(reading, (uint32_t)(consumer + reading->ring.size), consumer);
	reading->ring.producer = UNKNOWN;
	done_by_descriptor(reading);
}

static const struct ring_layout rx = {
	.rows = { LINKS, [ROW_SIZE] = "Rx_databuff", [RX_CONSUMER] = "cur_rx",
		  [ROW_DESCRIPTORS] = "RxDescArray" },
	.count = 1,
	.index_bits = 32,
	.stride = 16,
	.fields = FIELDS,
	.done = OWN,
	.done_value = { 0, true },
	.read = read_rx,
};

static const struct driver r8169 = {
	.names = "r8169",
	.log = LIST(log_row, { "PCI error (cmd =", LOG_ERROR }, { "_cond == * (loop:", LOG_ERROR }),
	.reset_functions = "rtl_reset_work rtl8169_cleanup rtl8169_down rtl8169_close",
	.module = "r8169",
	.type = "rtl8169_private",
	.netdev = "dev",
	.firmware = "rtl_fw.version",
	.flags = LIST(flag, STATE_BIT("wk.flags", "RTL_FLAG_TASK_RESET_PENDING", RESETTING),
		      STATE_BIT("wk.flags", "?RTL_FLAG_TASK_TX_TIMEOUT", RESETTING)),
	.layouts = { &tx, &rx },
};
DRIVER(r8169);
