// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define CQE_SIZE 32
#define OWNER BIT("owner", 31, 7)
#define WQE_INDEX BE_NUMBER("wqe_index", 24, 2)

enum {
	CQ_BUFFER = ROW_OWN,
	CQ_SIZE,
	CQ_CONSUMER,
	CQ_STRIDE,
	IN_SECOND_HALF,
	PRODUCER,
	LAST_CLEANED,
	LAST_BLOCKS,
	BLOCKS
};

#define CQ_ROWS                                                                                    \
	[CQ_BUFFER] = "%buf", [CQ_SIZE] = "%size", [CQ_CONSUMER] = "%mcq.cons_index",              \
	[CQ_STRIDE] = "^cqe_size", [IN_SECOND_HALF] = "^cqe_factor", [ROW_NAPI] = "%napi",         \
	[ROW_IRQ] = "%mcq.irq"

static uint64_t read_completions(struct reading *reading)
{
	static const struct bits fields[] = {
		BE_NUMBER("byte_cnt", 20, 4), WQE_INDEX, HEX("opcode", 31, 1, 0, 5), OWNER, { 0 }
	};
	uint32_t size = (uint32_t)row_number(reading, CQ_SIZE, 0);
	uint64_t consumer = row_number(reading, CQ_CONSUMER, 0);

	reading->completions = (struct entries){
		.size = size,
		.stride = (uint32_t)row_number(reading, CQ_STRIDE, 0),
		.next = size ? consumer % size : 0,
		.base = row_location(reading, CQ_BUFFER, 0) +
			(row_number(reading, IN_SECOND_HALF, 0) ? CQE_SIZE : 0),
		.fields = fields,
	};
	return completions_count(reading, (struct bits)OWNER, consumer & size);
}

/* `cons` is the packet that was cleaned last, and not the next. */
static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t last = read_completions(reading);

	ring_set_indexes(reading, row_number(reading, PRODUCER, 0),
			 (uint32_t)(row_number(reading, LAST_CLEANED, 0) +
				    row_number(reading, LAST_BLOCKS, 0)));
	ring->done = known(0);
	if (!reading->completions_ready)
		return;
	last = entry_bits(reading, &reading->completions, last, (struct bits)WQE_INDEX) %
	       ring->size;
	ring->done.value = (last + ring->size - reading->descriptors.next) % ring->size +
			   row_number(reading, BLOCKS, last);
}

/* The slots within a packet keep what an earlier lap left there. */
static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	const struct ring *ring = &reading->ring;

	for (uint64_t at = 0, blocks = 1; blocks && at < ring->outstanding.value; at += blocks) {
		uint64_t slot = (ring->consumer.value + at) % ring->size;
		uint64_t skb = row_maybe(reading, ROW_SKB, slot).value;

		if (skb)
			sink(context, skb, NO_TIME);
		blocks = row_maybe(reading, BLOCKS, slot).value;
	}
}

#define TX_ROWS                                                                                    \
	CQ_ROWS, [ROW_SIZE] = "size", [ROW_DESCRIPTORS] = "buf", [PRODUCER] = "prod",              \
		 [LAST_CLEANED] = "cons", [LAST_BLOCKS] = "last_nr_txbb",                          \
		 [BLOCKS] = "tx_info[#].nr_txbb"

static const struct ring_layout xdp = {
	.tx = true,
	.for_xdp = "xdp",
	.rows = { TX_ROWS, [ROW_COUNT] = "^tx_ring_num[1]", [ROW_RING] = "^tx_ring[1][@]",
		  [ROW_CQ] = "^tx_cq[1][@]" },
	.index_bits = 32,
	.stride = 64,
	.read = read_tx,
};

static const struct ring_layout tx = {
	.tx = true,
	.rows = { TX_ROWS, [ROW_RING] = "^tx_ring[0][@]", [ROW_CQ] = "^tx_cq[0][@]",
		  [ROW_SKB] = "tx_info[#].skb" },
	.index_bits = 32,
	.stride = 64,
	.read = read_tx,
	.each_skb = each_skb,
};

static void read_rx(struct reading *reading)
{
	read_completions(reading);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { CQ_ROWS, [ROW_COUNT] = "^rx_ring_num", [ROW_RING] = "^rx_ring[@]",
		  [ROW_CQ] = "^rx_cq[@]", [ROW_SIZE] = "size", [ROW_PRODUCER] = "prod",
		  [ROW_CONSUMER] = "cons" },
	.index_bits = 32,
	.read = read_rx,
};

#define PRIORITY(number) "rx_priority_flowstats[" #number "].rx_pause"

enum {
	RX_PFC,
	TX_PFC,
	GLOBAL_PAUSES,
	PRIORITY_PAUSES
};

static const char *const pause_rows[] = {
	"prof.rx_ppp", "prof.tx_ppp", "rx_flowstats.rx_pause",
	PRIORITY(0) "," PRIORITY(1) "," PRIORITY(2) "," PRIORITY(3) "," PRIORITY(4) "," PRIORITY(
		5) "," PRIORITY(6) "," PRIORITY(7),
	NULL
};

/* Without PFC, every priority's counter repeats the global one. */
static void read_pause_frames(const struct reading *reading)
{
	bool is_global = known_zero(row_sum(reading, pause_rows[RX_PFC])) &&
			 known_zero(row_sum(reading, pause_rows[TX_PFC]));

	reading->device->hardware.pause_frames =
		row_sum(reading, pause_rows[is_global ? GLOBAL_PAUSES : PRIORITY_PAUSES]);
}

static const struct driver mlx4 = {
	.names = "mlx4_core mlx4_en",
	.log = LIST(log_row, { "TX timeout on queue: #,", LOG_HANG },
		    { "device is going to be reset", LOG_RESET },
		    { "device was reset successfully", LOG_RESET_DONE },
		    { "Fail to reset HCA", LOG_RESET_FAILED },
		    { "Failed restarting port", LOG_RESET_FAILED },
		    { "Internal error detected", LOG_DEVICE_ERROR }, { "CQE error", LOG_ERROR }),
	.reset_functions = "mlx4_en_restart mlx4_en_stop_port mlx4_en_reset_config mlx4_en_close "
			   "mlx4_restart_one",
	.module = "mlx4_en",
	.type = "mlx4_en_priv",
	.xmit = "mlx4_en_xmit",
	.netdev = "dev",
	.more_rows = pause_rows,
	.read_more = read_pause_frames,
	.rx_missed = "dev.stats.rx_fifo_errors,dev.stats.rx_dropped",
	.firmware = "mdev.dev.caps.fw_ver",
	.firmware_format = "%32:16d.%16:16d.%0:16d",
	.flags = LIST(flag, STATE_BIT("state", "?MLX4_EN_STATE_FLAG_RESTARTING", RESETTING),
		      COUNTER("port_stats.tx_timeout", "tx_timeout")),
	.layouts = { &tx, &rx, &xdp },
};
DRIVER(mlx4);
