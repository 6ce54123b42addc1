// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define CQE_SIZE 64
#define OWNER BIT("owner", 63, 0)
#define FORMAT NUMBER("format", 63, 1, 2, 2)
#define WQE_COUNTER BE_NUMBER("wqe_counter", 60, 2)
#define LAP NUMBER("lap", 62, 1, 0, 0)
#define IS_FILLER BIT("filler", 44, 7)
#define FILLER_AND_STRIDES BE_NUMBER("strides", 44, 2)
#define STRIDES_MASK 0x7fff
#define FORMAT_COMPRESSED 3
#define MAX_LOG 24

enum {
	CQ_BUFFER = ROW_OWN,
	CQ_CONSUMER,
	WQ_BUFFER,
	BLOCKS,
	FIFO_PACKETS,
	FIFO_SKB,
	FIFO_CONSUMER,
	FIFO_MASK,
	IS_STRIDING,
	POSTED,
	STRIDING_MASK,
	STRIDING_POSTED,
	STRIDES,
	STATE
};

#define CQ_ROWS                                                                                    \
	[ROW_CQ] = "cq", [CQ_BUFFER] = "%wq.fbc", [CQ_CONSUMER] = "%wq.cc", [ROW_NAPI] = "%napi",  \
	[ROW_IRQ] = "%mcq.irqn"

/* Members of a struct mlx5_frag_buf_ctrl, which spreads a queue over pages. */
static const char *const buffer_members[] = { "log_sz",		  "log_stride",	  "strides_offset",
					      "log_frag_strides", "frags[#].buf", NULL };

enum {
	LOG_SIZE,
	LOG_STRIDE,
	FIRST_STRIDE,
	LOG_STRIDES_IN_PAGE,
	PAGE
};

static struct maybe buffer_number(struct object buffer, unsigned member, uint64_t index)
{
	return object_number(object_find(buffer, buffer_members[member], index));
}

static uint64_t locate_in(struct object buffer, uint64_t index)
{
	struct maybe stride = buffer_number(buffer, LOG_STRIDE, 0);
	struct maybe in_page = buffer_number(buffer, LOG_STRIDES_IN_PAGE, 0);

	if (!stride.known || !in_page.known || stride.value > MAX_LOG || in_page.value > MAX_LOG)
		return 0;
	index += buffer_number(buffer, FIRST_STRIDE, 0).value;

	uint64_t page = buffer_number(buffer, PAGE, index >> in_page.value).value;

	return page ? page + (index % (UINT64_C(1) << in_page.value) << stride.value) : 0;
}

static uint64_t locate_wqe(const struct reading *reading, uint32_t index)
{
	return locate_in(row_object(reading, WQ_BUFFER, 0), index);
}

/* Of an entry of 128 bytes, the second half is the completion. */
static uint64_t locate_cqe(const struct reading *reading, uint32_t index)
{
	struct object buffer = row_object(reading, CQ_BUFFER, 0);
	uint64_t entry = locate_in(buffer, index);

	return entry && buffer_number(buffer, LOG_STRIDE, 0).value == 7 ? entry + CQE_SIZE : entry;
}

/* Returns the lap that the driver is on. */
static uint64_t open_completions(struct reading *reading)
{
	static const struct bits fields[] = { BE_NUMBER("byte_cnt", 44, 4),
					      WQE_COUNTER,
					      NUMBER("opcode", 63, 1, 4, 4),
					      OWNER,
					      { 0 } };
	uint64_t consumer = row_number(reading, CQ_CONSUMER, 0);
	uint64_t log_size = buffer_number(row_object(reading, CQ_BUFFER, 0), LOG_SIZE, 0).value;

	reading->damaged |= !log_size || log_size > MAX_LOG;
	log_size = min_u64(log_size, MAX_LOG);
	reading->completions = (struct entries){ .size = UINT32_C(1) << log_size,
						 .stride = CQE_SIZE,
						 .next = consumer % (UINT32_C(1) << log_size),
						 .locate = locate_cqe,
						 .fields = fields };
	return consumer >> log_size;
}

static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t last =
		completions_count(reading, (struct bits)OWNER, open_completions(reading) & 1);

	reading->descriptors.locate = locate_wqe;
	ring->done = known(0);
	if (!reading->completions_ready)
		return;
	last = entry_bits(reading, &reading->completions, last, (struct bits)WQE_COUNTER);
	ring->done.value = ring_distance(reading, ring->consumer.value, last) +
			   row_number(reading, BLOCKS, last % ring->size);
}

/* A WQE that holds several packets has them in a FIFO beside the ring. */
static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	const struct ring *ring = &reading->ring;
	uint64_t fifo_at = row_maybe(reading, FIFO_CONSUMER, 0).value;
	uint64_t fifo_mask = row_maybe(reading, FIFO_MASK, 0).value;

	for (uint64_t at = 0, blocks = 1; blocks && at < ring->outstanding.value; at += blocks) {
		uint64_t slot = (ring->consumer.value + at) % ring->size;
		uint64_t skb = row_maybe(reading, ROW_SKB, slot).value;
		uint64_t in_fifo = skb ? 0 : (uint8_t)row_maybe(reading, FIFO_PACKETS, slot).value;

		if (skb)
			sink(context, skb, NO_TIME);
		while (in_fifo-- &&
		       (skb = row_maybe(reading, FIFO_SKB, fifo_at++ & fifo_mask).value))
			sink(context, skb, NO_TIME);
		blocks = row_maybe(reading, BLOCKS, slot).value;
	}
}

#define SQ_ROWS                                                                                    \
	CQ_ROWS, [ROW_MASK] = "wq.fbc.sz_m1", [ROW_PRODUCER] = "pc", [ROW_CONSUMER] = "cc",        \
		 [WQ_BUFFER] = "wq.fbc", [BLOCKS] = "db.wqe_info[#].num_wqebbs"

/* A channel has room for its XDP queues whether or not it has opened them. */
static bool is_open(struct reading *reading)
{
	return object_number(object_get(row_object(reading, ROW_RING, 0), "wq.fbc.frags")).value;
}

#define XDP_LAYOUT(name, ring)                                                                     \
	{                                                                                          \
		.tx = true, .for_xdp = (name),                                                     \
		.rows = { SQ_ROWS, [ROW_COUNT] = "^channels.num", [ROW_RING] = (ring) },           \
		.index_bits = 16, .stride = 64, .exists = is_open, .read = read_tx                 \
	}

static const struct ring_layout xdp_tx = XDP_LAYOUT("xdp", "^channels.c[@].rq_xdpsq");
static const struct ring_layout xdp_redirect = XDP_LAYOUT("xdp-redirect", "^channels.c[@].xdpsq");

static const struct ring_layout tx = {
	.tx = true,
	.rows = { SQ_ROWS, [ROW_RING] = "^txq2sq[@]", [ROW_SKB] = "db.wqe_info[#].skb",
		  [FIFO_PACKETS] = "db.wqe_info[#].num_fifo_pkts",
		  [FIFO_SKB] = "db.skb_fifo.fifo[#] db.skb_fifo[#]",
		  [FIFO_CONSUMER] = "skb_fifo_cc", [FIFO_MASK] = "db.skb_fifo.mask skb_fifo_mask" },
	.members_of = { CQ_BUFFER, buffer_members },
	.index_bits = 16,
	.stride = 64,
	.flags = LIST(flag, STATE_BIT("state", "MLX5E_SQ_STATE_RECOVERING", RESETTING)),
	.read = read_tx,
	.each_skb = each_skb,
};

/*
 * A striding queue's WQE has room for many frames, each of which takes some of its strides. So
 * `outstanding` counts the frames that wait, and the strides that are still free.
 */
static void count_strides(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t used = 0, frames = 0;

	for (uint64_t nth = 0; nth < reading->completions_ready; nth++) {
		if (completion_bits(reading, nth, (struct bits)FORMAT) == FORMAT_COMPRESSED) {
			frames++;
			break;
		}
		/* The strides before the first frame held others, which have been polled. */
		if (!nth)
			used = completion_bits(reading, nth, (struct bits)WQE_COUNTER);
		used += completion_bits(reading, nth, (struct bits)FILLER_AND_STRIDES) &
			STRIDES_MASK;
		frames += !completion_bits(reading, nth, (struct bits)IS_FILLER);
	}
	frames = min_u64(frames, ring->outstanding.value);
	ring->outstanding.value =
		min_u64(ring->outstanding.value, frames + elapsed(used, ring->outstanding.value));
	ring->done = known(frames);
}

/* A compressed block overlays the entries behind it, so the count ends there and is the least. */
static void read_rx(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	const struct entries *queue = &reading->completions;
	struct maybe mode = type_enumerator(reading->target, reading->private.type,
					    "MLX5E_RQ_STATE_MINI_CQE_ENHANCED");
	bool by_lap = mode.known && object_bit(row_object(reading, STATE, 0), mode.value).value;
	/* MLX5_WQ_TYPE_LINKED_LIST_STRIDING_RQ */
	bool is_striding = row_number(reading, IS_STRIDING, 0) == 2;
	uint64_t lap = open_completions(reading);
	uint64_t strides = is_striding ? row_number(reading, STRIDES, 0) : 1;
	uint64_t size =
		strides * (row_number(reading, is_striding ? STRIDING_MASK : ROW_MASK, 0) + 1);

	reading->damaged |= !size || size > MAX_RING_SIZE;
	ring->size = (uint32_t)size;
	ring->outstanding =
		known(strides * row_number(reading, is_striding ? STRIDING_POSTED : POSTED, 0));
	for (uint64_t at = queue->next; at < queue->next + min_u64(queue->size, ring->size); at++) {
		uint64_t expected = (lap + at / queue->size) & (by_lap ? 0xff : 1);

		if (entry_bits(reading, queue, at,
			       by_lap ? (struct bits)LAP : (struct bits)OWNER) != expected ||
		    reading->damaged)
			break;
		reading->completions_ready++;
		if (entry_bits(reading, queue, at, (struct bits)FORMAT) == FORMAT_COMPRESSED)
			break;
	}
	if (is_striding)
		count_strides(reading);
	else
		done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { CQ_ROWS, [ROW_COUNT] = "^channels.num", [ROW_RING] = "^channels.c[@].rq",
		  [ROW_MASK] = "wqe.wq.fbc.sz_m1", [POSTED] = "wqe.wq.cur_sz",
		  [IS_STRIDING] = "wq_type", [STRIDING_MASK] = "mpwqe.wq.fbc.sz_m1",
		  [STRIDING_POSTED] = "mpwqe.wq.cur_sz", [STRIDES] = "mpwqe.num_strides",
		  [STATE] = "state" },
	.flags = LIST(flag, STATE_BIT("state", "MLX5E_RQ_STATE_RECOVERING", RESETTING),
		      COUNTER("stats.buff_alloc_err", "buff_alloc_err")),
	.read = read_rx,
};

static const struct driver mlx5 = {
	.names = "mlx5_core mlx5_core.sf",
	/* Its "queue" is a channel, which is not the transmit queue once there are traffic classes.
	 */
	.log = LIST(log_row, { "TX timeout", LOG_HANG }, { "Recover* eqes on EQ", LOG_IRQ_LOST },
		    { "RX timeout on channel", LOG_RX_FAULT },
		    { "starting health recovery flow", LOG_RESET },
		    { "health recovery succeeded", LOG_RESET_DONE },
		    { "health recovery failed", LOG_RESET_FAILED },
		    { "health recovery flow aborted", LOG_RESET_FAILED },
		    { "device's health compromised", LOG_DEVICE_ERROR },
		    { "Fatal error * detected", LOG_DEVICE_ERROR },
		    { "timeout. Will cause a leak of a command resource", LOG_DEVICE_ERROR },
		    { "Error cqe on cqn", LOG_ERROR },
		    /* The driver asks for registers that not every firmware has. */
		    { "ACCESS_REG(*failed, status bad parameter", LOG_REMARK },
		    { "ACCESS_REG(*failed, status bad operation", LOG_REMARK }),
	.reset_functions = "mlx5e_tx_timeout_work mlx5e_reporter_tx_timeout "
			   "mlx5e_tx_reporter_timeout_recover mlx5e_tx_reporter_err_cqe_recover "
			   "mlx5e_safe_reopen_channels mlx5e_safe_switch_params "
			   "mlx5e_safe_switch_channels mlx5e_close_channels mlx5e_close_locked "
			   "mlx5e_close mlx5_health_try_recover mlx5_recover_device",
	.module = "mlx5_core",
	.type = "mlx5e_priv",
	.xmit = "mlx5e_xmit",
	.netdev = "netdev",
	.flags = LIST(flag, STATE_IS("mdev.state", "MLX5_DEVICE_STATE_INTERNAL_ERROR", FAILED),
		      COUNTER("mdev.priv.health.fatal_error", "health.fatal_error"),
		      COUNTER("mdev.priv.health.synd", "health.synd")),
	.layouts = { &tx, &rx, &xdp_tx, &xdp_redirect },
};
DRIVER(mlx5);
