// SPDX-License-Identifier: GPL-2.0-or-later
/* ibmvnic hands its descriptors over by hypercall, so only its completions are shown. */
#include "drivers/ring.h"

#define ENTRY_SIZE 32
#define VALID BIT("valid", 0, 7)
#define PACKETS NUMBER("num_comps", 1, 1, 0, 0)
#define MAX_PACKETS_IN_ENTRY 5
#define FIRST_CORRELATOR 12
#define IN_TSO_POOL (UINT32_C(1) << 31)

enum {
	CQ_BASE = ROW_OWN,
	CQ_SIZE,
	CQ_NEXT,
	USED,
	POOL,
	TSO_POOL
};

#define SHARED_ROWS [CQ_BASE] = "msgs", [CQ_SIZE] = "size", [CQ_NEXT] = "cur", [ROW_IRQ] = "irq"

static const char *const pool_members[] = { "num_buffers", "tx_buff[#].skb",
					    "tx_buff[#].num_entries", NULL };

enum {
	BUFFERS,
	SKB,
	DESCRIPTORS
};

static struct maybe in_pool(const struct reading *reading, unsigned pool, unsigned member,
			    uint64_t id)
{
	return object_number(object_find(row_object(reading, pool, 0), pool_members[member], id));
}

static bool is_valid(struct reading *reading, uint64_t at)
{
	return entry_bits(reading, &reading->completions, at, (struct bits)VALID);
}

static void read_completions(struct reading *reading)
{
	static const struct bits fields[] = { VALID, { 0 } };

	reading->completions = (struct entries){ .size = (uint32_t)row_number(reading, CQ_SIZE, 0),
						 .stride = ENTRY_SIZE,
						 .next = (uint32_t)row_number(reading, CQ_NEXT, 0),
						 .base = row_location(reading, CQ_BASE, 0),
						 .fields = fields };
	completions_count_if(reading, is_valid);
}

static uint64_t descriptors_finished_by(struct reading *reading, uint64_t nth)
{
	uint64_t packets = completion_bits(reading, nth, (struct bits)PACKETS), count = 0;

	reading->damaged |= packets > MAX_PACKETS_IN_ENTRY;
	for (uint8_t i = 0; i < packets && !reading->damaged; i++) {
		uint64_t id = completion_bits(
			reading, nth,
			(struct bits)BE_HEX("correlator", FIRST_CORRELATOR + 4 * i, 4));
		struct maybe descriptors = in_pool(reading, id & IN_TSO_POOL ? TSO_POOL : POOL,
						   DESCRIPTORS, id & ~IN_TSO_POOL);

		reading->damaged |= !descriptors.known;
		count += descriptors.value;
	}
	return count;
}

static void read_tx(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	int32_t used = (int32_t)row_number(reading, USED, 0);
	uint64_t finished = 0;

	read_completions(reading);
	/* A send counts itself last, and its completion may come before that. */
	if (used < 0)
		return;
	ring->outstanding = known((uint64_t)used);
	/* The queue stops only once a packet has taken it to its size, or past it. */
	if (ring->outstanding.value < 2 * (uint64_t)ring->size)
		ring->size = (uint32_t)max_u64(ring->size, ring->outstanding.value);
	for (uint64_t nth = 0; nth < reading->completions_ready; nth++)
		finished += descriptors_finished_by(reading, nth);
	done_at_most_outstanding(reading, finished);
}

static void each_skb(const struct reading *reading, skb_sink *sink, void *context)
{
	for (unsigned pool = POOL; pool <= TSO_POOL; pool++) {
		uint64_t count = min_u64(in_pool(reading, pool, BUFFERS, 0).value, UINT16_MAX);

		for (uint64_t id = 0; id < count; id++) {
			uint64_t skb = in_pool(reading, pool, SKB, id).value;

			if (skb)
				sink(context, skb, NO_TIME);
		}
	}
}

/* The interrupt's own handler cleans it, and no NAPI does. */
static const struct ring_layout tx = {
	.tx = true,
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^num_active_tx_scrqs", [ROW_RING] = "^tx_scrq[@]",
		  [ROW_SIZE] = "^req_tx_entries_per_subcrq", [USED] = "used",
		  [POOL] = "^tx_pool[@]", [TSO_POOL] = "^tso_pool[@]" },
	.members_of = { POOL, pool_members },
	.skbs_by_id = true,
	.read = read_tx,
	.each_skb = each_skb,
};

static void read_rx(struct reading *reading)
{
	reading->ring.outstanding = known(row_number(reading, USED, 0));
	read_completions(reading);
	done_at_most_outstanding(reading, reading->completions_ready);
}

static const struct ring_layout rx = {
	.rows = { SHARED_ROWS, [ROW_COUNT] = "^num_active_rx_scrqs", [ROW_RING] = "^rx_scrq[@]",
		  [ROW_SIZE] = "^rx_pool[@].size", [USED] = "^rx_pool[@].available",
		  [ROW_NAPI] = "^napi[@]" },
	.read = read_rx,
};

static const struct driver ibmvnic = {
	.names = "ibmvnic",
	.log = LIST(log_row, { "Adapter is resetting, skip timeout reset", LOG_HANG },
		    { "Reset failed", LOG_RESET_FAILED },
		    { "Reset couldn't initialize crq", LOG_RESET_FAILED },
		    { "Backing device failover detected", LOG_RESET },
		    { "Migrated, re-enabling adapter", LOG_RESET }, { ": tx error ", LOG_ERROR }),
	.reset_functions = "__ibmvnic_reset do_reset do_hard_reset __ibmvnic_close ibmvnic_close",
	.traits = HAS_BACKEND | BACKEND_RUNS_ON,
	.module = "ibmvnic",
	.type = "ibmvnic_adapter",
	.netdev = "netdev",
	.firmware = "fw_version",
	.flags = LIST(flag, IS_SET("resetting", "resetting", RESETTING),
		      IS_SET("failover_pending", "failover_pending", RESETTING)),
	.layouts = { &tx, &rx },
};
DRIVER(ibmvnic);
