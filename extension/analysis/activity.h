// SPDX-License-Identifier: GPL-2.0-or-later
/* One pass over the trace that keeps the last signs of life of each queue, NAPI, irq and CPU. */
#pragma once

#include "analysis/drops.h"
#include "netdev/snapshot.h"

#define RECENT_TIMES 32
#define GROWTH_STEPS 32

/* The times of the latest few events of one kind. */
struct recent {
	uint64_t total;
	uint64_t times[RECENT_TIMES];
};

/* A stretch of time, and how often something happened in it. Empty while `count` is 0. */
struct episode {
	uint64_t from, until, count;
};

/* The packets that a driver held while it completed none. */
struct hold {
	/* The completion that ended it, and the last one before it; either may be NO_TIME. */
	uint64_t until, after;
	uint64_t count, bytes;
	struct tx_packet first;
	/* When the count reached 1, 2, 4 and so on, and when it last grew. */
	uint64_t doubled_at[GROWTH_STEPS], newest;
	/* Counted when it ended, and never above RECENT_TIMES. */
	uint64_t polls, interrupts;
	bool ended_in_softirq, outlived_timeout;
};

struct napi_activity {
	uint64_t address;
	/* How often it polled while all CPUs were covered, and its device's packets by the last. */
	uint64_t covered_polls, received;
	/* Polls in a row that used their whole budget and handled nothing: now, and the most. */
	struct episode spin;
	struct recent polls;
	struct episode longest_spin;
};

struct queue_activity {
	uint64_t completions, last_completion;
	/* When the driver got its newest packet, and the newest one that it completed. */
	uint64_t last_send, last_completed_send;
	const struct napi_activity *napi; /* the one that completes its packets, if seen */
	uint32_t index;			  /* among its device's */
	bool awaits_recovery;
	struct hold *longest_ended, *held; /* see activity_own_hold() */
	struct episode timeouts;
	/* Timeouts after which the driver let go of what it held, as a reset does. */
	uint64_t recoveries;
};

/* Drops of one kind with no pause between them. */
struct drop_burst {
	struct episode drops;
	/* The device's packets in that direction, before the first drop and after the last. */
	uint64_t packets_before, packets_after;
};

struct drop_activity {
	const struct drop_key *key;
	struct drop_burst latest, largest;
	/* For packets dropped before any event named their device: whose poll dropped them. */
	uint32_t polled_dev;
	bool several_polled;
};

struct device_activity {
	/* The ones last used, which saves looking them up. */
	struct napi_activity *latest_napi;
	struct queue_activity *latest_queue;
	uint64_t queued, sent, polled_work;
	struct episode unsent; /* packets queued since the driver last got one */
	struct episode received;
	/* The packets received since the last pause. */
	struct episode rx_flow;
	uint64_t polls_since_receive;
	struct recent *interrupts; /* shared and empty for a device with no line */
	struct episode waiting;	   /* packets still in the qdisc at the end */
	uint32_t name;
	/* By queue + 1; the first is for packets whose queue is not known. */
	VEC(struct queue_activity *) queues;
};

struct irq_activity {
	struct device_activity *device;
	const struct irq_line *line;
	struct episode window, storm, longest_storm;
	uint64_t first, work_before_window;
};

struct cpu_activity {
	/* When NET_RX or NET_TX was raised without having run since; NO_TIME if it has. */
	uint64_t raised_at[2];
	struct episode longest_wait;
	/* The task that was running at the raise that waited longest, and at the latest ones. */
	int32_t waited_behind, raised_behind[2];
	uint64_t in_net_rx_since;
	/* The device that was polled first once that wait was over. */
	uint32_t polled_after_wait;
	bool wait_just_ended;

	/* What has happened since the last poll ended. */
	uint64_t work;
	struct queue_activity *completed;
	struct drop_activity *dropped;
	struct irq_activity *in_irq;
};

struct reader_activity {
	uint64_t last_read, longest_pause;
};

struct activity {
	struct trace *trace;
	/* What counts as a long time, and as many interrupts a second. */
	uint64_t stall, storm_rate;

	VEC(struct device_activity *) devices; /* by name */
	struct cpu_activity *cpus;
	struct map napis, irqs, readers;
	VEC(struct drop_activity *) drops;
	struct map drops_by_key;
	const struct drops *drop_totals;
	uint64_t received;
	/* While any CPU's events are missing, work that seems absent may have been done there. */
	struct blindness blind;
	/* The long stretches in which no CPU logged anything. */
	VEC(struct episode) silences;
	/* What most of thousands of devices and queues have, kept once. */
	struct recent no_interrupts;
	struct hold no_hold;
	const struct event *event; /* the one being taken in; NULL at the end */
};

struct activity *activity_collect(struct trace *trace, const struct snapshot *snapshot,
				  uint64_t stall, uint64_t storm_rate);

struct device_activity *activity_add_device(struct activity *activity, uint32_t name);

static inline struct device_activity *activity_of_device(struct activity *activity, uint32_t name)
{
	struct device_activity *device = vec_get(&activity->devices, name);

	return device ? device : activity_add_device(activity, name);
}

/* One that has seen nothing, and belongs to no device. */
struct queue_activity *activity_new_queue(struct activity *activity);
struct queue_activity *activity_of_queue(struct activity *activity, struct device_activity *device,
					 int32_t queue);

/* Empty holds are shared. This gives a queue one of its own, which may be changed. */
struct hold *activity_own_hold(struct activity *activity, struct hold **hold);

const struct irq_activity *activity_of_irq(const struct activity *activity,
					   const struct irq_line *line);

/* The tx_sink behind the queues' activity. */
void activity_take_packet(void *context, const struct tx_packet *packet);

/*
 * The time between two points without the silences. A paused guest, or tracing that was off for a
 * while, makes everything look slow at once.
 */
uint64_t activity_awake_time(const struct activity *activity, uint64_t from, uint64_t until);

static inline void recent_add(struct recent *recent, uint64_t time)
{
	recent->times[recent->total++ % RECENT_TIMES] = time;
}

static inline uint64_t recent_last(const struct recent *recent)
{
	return recent->total ? recent->times[(recent->total - 1) % RECENT_TIMES] : NO_TIME;
}

/* RECENT_TIMES means that many or more. */
static inline uint64_t recent_count_after(const struct recent *recent, uint64_t time)
{
	uint64_t count = 0;

	for (uint64_t i = 0; i < min_u64(recent->total, RECENT_TIMES); i++)
		count += recent->times[i] > time;
	return count;
}

static inline void episode_add(struct episode *episode, uint64_t time)
{
	if (!episode->count++)
		episode->from = time;
	episode->until = time;
}

static inline uint64_t episode_length(struct episode episode)
{
	return elapsed(episode.from, episode.until);
}

/* When the stall began: with the first packet held, or the last completion if that came later. */
static inline uint64_t hold_since(const struct hold *hold)
{
	return known_max(tx_handed_at(&hold->first), hold->after);
}
