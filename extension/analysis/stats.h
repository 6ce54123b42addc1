// SPDX-License-Identifier: GPL-2.0-or-later
/* How long packets spent in each stage, by device, in memory that does not grow with the trace. */
#pragma once

#include "analysis/rx.h"
#include "analysis/timeline.h"
#include "analysis/tx.h"
#include "util/histogram.h"

#define STATS_KINDS (RX_RUN_KINDS | RX_END_KINDS | SEND_KINDS)
#define SLOWEST_KEPT 3

enum stage {
	STAGE_IRQ_TO_SOFTIRQ,
	STAGE_SOFTIRQ_TO_RECEIVE,
	STAGE_RECEIVE_TO_APPLICATION,
	STAGE_QDISC,
	STAGE_DRIVER,
	STAGE_COUNT
};

/* Why a packet that came to a stage has no time for it. */
enum untimed {
	UNTIMED_UNFINISHED, /* it was still there at the end of the trace */
	UNTIMED_DROPPED,
	UNTIMED_BYPASSED, /* its way does not lead through this stage */
	UNTIMED_NOT_SEEN, /* an event at one end of the stage is missing */
	UNTIMED_COUNT
};

struct slow_packet {
	/* `time` is the one that the charts show and select it by. */
	uint64_t span, time, address;
	uint32_t len, cpu;
};

struct stage_stats {
	/* What a span must reach to be among the slowest, which then need no look. */
	uint64_t slow_from;
	struct histogram spans;
	uint64_t untimed[UNTIMED_COUNT];
	uint64_t oldest_unfinished;
	struct slow_packet slowest[SLOWEST_KEPT]; /* longest first */
};

/* What happened in each slice of the timeline. */
enum series {
	SERIES_RECEIVED,
	SERIES_SENT,
	SERIES_INTERRUPTS,
	SERIES_LONGEST_RX,
	SERIES_LONGEST_TX,
	SERIES_COUNT
};

struct stats_group {
	uint32_t dev;
	int32_t part; /* the queue or CPU; NO_INDEX if not known, or not grouped by */
	uint64_t polls, full_polls, last_run;
	bool polls_lack_budget, is_hardware;
	struct level in_qdisc, in_driver;
	struct stage_stats stages[STAGE_COUNT];
	double *series[SERIES_COUNT]; /* NULL unless the plan asks for them */
};

struct stats_plan {
	enum grouping by;
	size_t slices;
	/* If given, only the devices whose name ids are in it are counted, but with series. */
	const struct map *detailed;
	/* With `detailed`: the name id of the device that owns each of stats_irq_key(). */
	const struct map *irq_owners;
};

struct stats {
	struct trace *trace;
	struct filter *filter;
	struct stats_plan plan;
	struct timeline timeline;
	/* Sorted by name, then device, then part. */
	VEC(struct stats_group *) groups;

	struct map by_key;
	VEC(struct stats_group *) latest_by_name; /* each device's group that was last used */
	VEC(uint32_t) device_by_irq;		  /* by the name id of an interrupt */
	struct tx_tracker *tx;
	struct rx_ends *ends;
	uint64_t runs;
};

static inline uint64_t stats_irq_key(uint32_t name, int32_t number)
{
	return (uint64_t)name << 32 | (uint32_t)number;
}

/* Takes two passes over the trace. */
struct stats *stats_collect(struct trace *trace, const struct devices *devices,
			    struct filter *filter, struct stats_plan plan);

/* "irq_to_softirq" for scripts, and "irq to softirq" for people. */
const char *stage_key(enum stage stage);
const char *stage_title(enum stage stage);

/* Timed or not. */
static inline uint64_t stage_total(const struct stage_stats *stage)
{
	uint64_t total = stage->spans.count;

	for (size_t i = 0; i < UNTIMED_COUNT; i++)
		total += stage->untimed[i];
	return total;
}

static inline size_t stage_slowest_count(const struct stage_stats *stage)
{
	return min_u64(stage->spans.count, SLOWEST_KEPT);
}
