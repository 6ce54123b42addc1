// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * With flow scheduling, idpf's packets finish in any order and its indexes lag, so `outstanding`
 * and `done` count packets. In its other modes only the transmit indexes are read.
 */
#include "drivers/ring.h"

#define TX_GENERATION BIT("gen", 1, 7)
#define TX_TYPE NUMBER("type", 1, 1, 3, 3)
#define TX_QUEUE NUMBER("qid", 0, 2, 0, 10)
#define RX_GENERATION BIT("gen", 5, 6)
#define TYPE_REPORT_STATUS 2
#define QUEUE_MODEL_SPLIT 1
#define MAX_IN_GROUP 1024

enum {
	FLAGS = ROW_OWN,
	CQ_BASE,
	CQ_SIZE,
	CQ_NEXT,
	CQ_FLAGS,
	GROUP_SIZE,
	GROUP_MEMBER,
	BUFFERS,
	BUFFER_TYPE,
	RX_MODEL
};

#define LINKS [ROW_NAPI] = "q_vector.napi", [ROW_IRQ_DEV_ID] = "q_vector"

static uint64_t enumerator(struct reading *reading, const char *name)
{
	struct maybe value = type_enumerator(reading->target, reading->private.type, name);

	if (!value.known)
		reading->missing = name;
	return value.value;
}

static bool has_flag(struct reading *reading, unsigned row, const char *name)
{
	struct maybe bit = object_bit(row_object(reading, row, 0), enumerator(reading, name));

	reading->damaged |= !bit.known;
	return bit.value;
}

static void read_completions(struct reading *reading, uint32_t stride, const struct bits *fields)
{
	reading->completions = (struct entries){ .size = (uint32_t)row_number(reading, CQ_SIZE, 0),
						 .stride = stride,
						 .next = (uint32_t)row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0),
						 .fields = fields };
	completions_count(reading, fields[0], has_flag(reading, CQ_FLAGS, "__IDPF_Q_GEN_CHK"));
}

/* The queues of a group share its completion queue, which numbers them within the group. */
static uint64_t count_finished(struct reading *reading)
{
	static const struct bits fields[] = { TX_GENERATION, TX_TYPE, TX_QUEUE, { 0 } };
	uint64_t members = min_u64(row_number(reading, GROUP_SIZE, 0), MAX_IN_GROUP);
	uint64_t own = 0, count = 0;

	while (own < members && row_number(reading, GROUP_MEMBER, own) != reading->ring.address)
		own++;
	reading->damaged |= own == members;
	read_completions(reading, 8, fields);
	for (uint64_t nth = 0; nth < reading->completions_ready; nth++)
		count +=
			completion_bits(reading, nth, (struct bits)TX_TYPE) == TYPE_REPORT_STATUS &&
			completion_bits(reading, nth, (struct bits)TX_QUEUE) == own;
	return count;
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	struct maybe with_skb =
		type_enumerator(reading->target, reading->private.type, "LIBETH_SQE_SKB");
	struct object type = row_object(reading, BUFFER_TYPE, 0);
	uint64_t stride = row_object(reading, BUFFER_TYPE, 1).address - type.address;

	for (uint64_t id = 0; with_skb.known && id < min_u64(reading->ring.size, UINT16_MAX);
	     id++) {
		if (object_number(type).value == with_skb.value)
			sink(context, row_maybe(reading, ROW_SKB, id).value, NO_TIME);
		type.address += stride;
	}
}

static void count_skb(void *context, uint64_t skb, uint64_t age)
{
	(void)skb, (void)age;
	++*(uint64_t *)context;
}

/* Older drivers move a packet out of the pool while it waits, and theirs are not counted. */
static void read_tx(struct reading *reading)
{
	const struct net_device *device = reading->device;
	struct ring *ring = &reading->ring;
	struct maybe buffers = row_maybe(reading, BUFFERS, 0);
	size_t queue = (size_t)ring->queue;

	if (!has_flag(reading, FLAGS, "__IDPF_Q_FLOW_SCH_EN"))
		return;
	ring->producer = ring->consumer = ring->outstanding = UNKNOWN;
	ring->done = known(count_finished(reading));
	if (!buffers.known)
		return;
	ring->size = (uint32_t)buffers.value;
	reading->damaged |= !ring->size || ring->size > UINT16_MAX;
	ring->outstanding = known(0);
	/* The pool may have 65,535 buffers, which are not worth searching on an idle queue. */
	if (queue >= device->queues.count ||
	    !known_zero(device->queues.items[queue].bytes_in_flight)) {
		each_skb(reading, count_skb, &ring->outstanding.value);
		/* BQL has packets, so a pool that shows none was not read. */
		if (!ring->outstanding.value)
			ring->outstanding = UNKNOWN;
	}
	if (ring->outstanding.known)
		done_at_most_outstanding(reading, ring->done.value);
}

static const struct ring_layout tx = {
	.tx = true,
	.rows = { LINKS, [ROW_RING] = "^vport.txqs[@]", [ROW_SIZE] = "desc_count",
		  [ROW_PRODUCER] = "next_to_use", [ROW_CONSUMER] = "next_to_clean",
		  [FLAGS] = "flags", [ROW_SKB] = "tx_buf[#].skb", [BUFFER_TYPE] = "tx_buf[#].type",
		  [BUFFERS] = "?buf_pool_size", [ROW_CQ] = "txq_grp.complq", [CQ_BASE] = "%comp",
		  [CQ_SIZE] = "%desc_count", [CQ_NEXT] = "%next_to_clean", [CQ_FLAGS] = "%flags",
		  [GROUP_SIZE] = "txq_grp.num_txq", [GROUP_MEMBER] = "txq_grp.txqs[#]" },
	.skbs_by_id = true,
	.read = read_tx,
	.each_skb = each_skb,
};

static bool is_alone_in_group(struct reading *reading)
{
	return row_maybe(reading, RX_MODEL, 0).value == QUEUE_MODEL_SPLIT &&
	       row_maybe(reading, GROUP_SIZE, 0).value == 1;
}

/* The buffers are posted to other queues, of which the device picks one for each frame. */
static void read_rx(struct reading *reading)
{
	static const struct bits fields[] = { RX_GENERATION, NUMBER("len", 4, 2, 0, 14), { 0 } };

	read_completions(reading, 32, fields);
	reading->ring.done = known(reading->completions_ready);
}

/* Newer drivers have the groups in a struct of their own. */
static const struct ring_layout rx = {
	.rows = { LINKS, [ROW_COUNT] = "^vport.dflt_qv_rsrc.num_rxq_grp ^vport.num_rxq_grp",
		  [RX_MODEL] = "^vport.dflt_qv_rsrc.rxq_model ^vport.rxq_model",
		  [GROUP_SIZE] = ("^vport.dflt_qv_rsrc.rxq_grps[@].splitq.num_rxq_sets "
				  "^vport.rxq_grps[@].splitq.num_rxq_sets"),
		  [ROW_RING] = ("^vport.dflt_qv_rsrc.rxq_grps[@].splitq.rxq_sets[0].rxq "
				"^vport.rxq_grps[@].splitq.rxq_sets[0].rxq"),
		  [ROW_SIZE] = "desc_count", [CQ_BASE] = "desc_ring", [CQ_SIZE] = "desc_count",
		  [CQ_NEXT] = "next_to_clean", [CQ_FLAGS] = "flags" },
	.exists = is_alone_in_group,
	.read = read_rx,
};

static const struct driver idpf = {
	.names = "idpf",
	.log = LIST(log_row, { "Detected Tx timeout: Count *, Queue #", LOG_HANG },
		    { "Device HW Reset initiated", LOG_RESET },
		    { "Device reset timeout", LOG_RESET_FAILED },
		    { "Transaction timed-out", LOG_DEVICE_ERROR }),
	.reset_functions = "idpf_vc_event_task idpf_init_hard_reset idpf_initiate_soft_reset "
			   "idpf_vport_stop idpf_stop",
	.module = "idpf",
	.type = "idpf_netdev_priv",
	.netdev = "vport.netdev",
	.flags = LIST(flag, STATE_BIT("adapter.flags", "IDPF_HR_RESET_IN_PROG", RESETTING),
		      COUNTER("adapter.tx_timeout_count", "tx_timeout_count")),
	.layouts = { &tx, &rx },
};
DRIVER(idpf);
