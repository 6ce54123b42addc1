// SPDX-License-Identifier: GPL-2.0-or-later
/* What one pass over the trace keeps of each queue, NAPI, interrupt and CPU. */
#pragma once

#include "analysis/tx_record.h"
#include "analysis/drops.h"
#include "analysis/host.h"

#define RECENT_TIMES 32
/* Of each kind, for each queue, NAPI, interrupt, CPU or kind of drop, the newest are kept. */
#define MAX_EPISODES ((size_t)1024)
/* No ring has more. */
#define MAX_PACKETS_KEPT 65536
#define MIN_IDLE_POLLS 1000
#define MIN_DROPS 100

/* The times of the latest few events of one kind. */
struct recent {
	uint64_t total;
	uint64_t times[RECENT_TIMES];
};

struct streaks {
	struct streak *items;
	size_t count, capacity;
};

/* Packets that were in the driver while it completed none. */
struct outstanding {
	struct tx_packet first;
	struct tx_record before; /* what the queue had completed until then */
	uint64_t count, bytes, newest;
	/* The last completion before them, and the one that ended the wait; either may be NO_TIME.
	 */
	uint64_t after, until;
	/* When the driver got the newest packet that it had completed before them. */
	uint64_t progress_before;
	/* Counted when it ended, and never above RECENT_TIMES. */
	uint64_t polls, interrupts;
	bool ended_in_softirq, outlived_timeout;
};

struct queue_activity {
	struct channel *channel; /* NULL if the device is ambiguous */
	/* A reset frees packets too, which is no progress. */
	uint64_t completions, last_completion, last_progress;
	/* When the driver got its newest packet, and the newest one that it completed. */
	uint64_t last_send, last_completed_send;
	struct tx_record completed;
	VEC(struct outstanding) long_waits;
	/* Still in the driver at the end, oldest first. */
	VEC(struct tx_packet) in_flight;
	VEC(uint64_t) timeouts;
};

struct napi_activity {
	struct host_napi *napi;
	struct device_activity *device;
	struct recent polls;
	/* How often it polled while all CPUs were covered, and the packets that it handled. */
	uint64_t covered_polls, work;
	/* What its device had received outside its own polls, by the last one. */
	uint64_t steered;
	/* Polls in a row that used their whole budget and handled nothing; the last is the latest.
	 */
	struct streaks idle_polls;
};

struct irq_activity {
	struct host_irq *irq;
	struct device_activity *device;
	struct recent interrupts;
	struct streak window;
	struct streaks bursts;
	uint64_t first, work_before_window;
	/* The NAPI whose polls have followed it, and whether another's have too. */
	struct napi_activity *follower;
	bool several_follow;
};

/* Of a device, or of a name that stays ambiguous. */
struct device_activity {
	struct host_device *device;
	uint64_t queued, sent, received, received_in_polls, polled_work, last_polled_work;
	/* Packets queued since the driver last got one, and those still in a qdisc at the end. */
	struct streak unsent, backlog;
	/* The packets received since the last pause. */
	struct streak rx_burst;
	/* By queue + 1; the first is for packets whose queue is not known. */
	VEC(struct queue_activity *) queues;
	struct recent *interrupts; /* NULL for a device with none */
};

struct drop_streak {
	struct streak drops;
	/* The packets that came the same way, before the first drop and after the last. */
	uint64_t packets_before, packets_after;
};

struct drop_activity {
	const struct drop_key *key;
	VEC(struct drop_streak) bursts;
	/* For packets dropped before any event named their device: whose poll dropped them. */
	struct device_activity *polled;
	bool several_polled;
};

struct softirq_wait {
	uint64_t from, until;
	int32_t behind; /* the task that ran at the raise */
	struct device_activity *polled_next;
};

struct cpu_activity {
	/* NET_TX and NET_RX, if raised and not run since; else `from` is NO_TIME. */
	struct softirq_wait raised[2];
	VEC(struct softirq_wait) long_waits;
	bool wait_just_ended;
	uint64_t in_net_rx_since;
	/* The interrupts that raised the running NET_RX, and those that have raised the next. */
	struct raisers {
		struct irq_activity *irq;
		uint32_t count;
	} running, next;

	/* What has happened since the last poll ended. */
	uint64_t work, received;
	const struct device_activity *receiver;
	struct queue_activity *completed;
	struct drop_activity *dropped;
	struct irq_activity *in_irq;
};

struct reader_activity {
	uint64_t last_read, longest_pause;
};

struct activity {
	struct host *host;
	struct trace *trace;
	VEC(struct device_activity *) by_name;
	struct cpu_activity *cpus;
	struct map napis, irqs, readers, drops_by_key;
	VEC(struct drop_activity *) drops;
	struct drops *drop_totals;
	uint64_t received, latest;
	/* While any CPU's events are missing, work that seems absent may have been done there. */
	struct blindness blind;
	/* The long stretches in which no CPU logged anything. */
	struct streaks silences;
	const struct event *event; /* the one being taken in; NULL at the end */
	bool frees_are_deferred, polls_tell_work;
};

struct device_activity *activity_of_name(struct activity *activity, uint32_t name);
struct queue_activity *activity_of_queue(struct activity *activity, struct device_activity *device,
					 int32_t queue);

/*
 * Whether two points are a stall time apart without the silences. A paused guest, or tracing that
 * was off for a while, makes everything look slow at once.
 */
bool activity_spans_stall(const struct activity *activity, uint64_t from, uint64_t until);

/* Appends a zeroed episode. A full list first loses its older half. */
#define activity_push(activity, list)                                                              \
	__extension__({                                                                            \
		if ((list)->items && (list)->count == 2 * MAX_EPISODES) {                          \
			memmove((list)->items, (list)->items + MAX_EPISODES,                       \
				MAX_EPISODES * vec_item_size(list));                               \
			(list)->count = MAX_EPISODES;                                              \
			(activity)->host->left_episodes_out = true;                                \
		}                                                                                  \
		vec_push((activity)->trace->scope, list);                                          \
	})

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

	for (uint64_t i = 0; recent && i < min_u64(recent->total, RECENT_TIMES); i++)
		count += recent->times[i] > time;
	return count;
}

static inline void streak_add(struct streak *streak, uint64_t time)
{
	if (!streak->count++)
		streak->from = time;
	streak->until = time;
}

static inline uint64_t streak_length(struct streak streak)
{
	return elapsed(streak.from, streak.until);
}

static inline void outstanding_add(struct outstanding *packets, const struct tx_packet *packet)
{
	if (!packets->count++ || tx_handed_at(packet) < tx_handed_at(&packets->first))
		packets->first = *packet;
	packets->bytes += packet->len;
	packets->newest = max_u64(packets->newest, tx_handed_at(packet));
}

/* When the wait began: with the first packet, or the last completion if that came later. */
static inline uint64_t outstanding_since(const struct outstanding *packets)
{
	return known_max(tx_handed_at(&packets->first), packets->after);
}

/* The interrupts that could have had the channel cleaned: its own, or else all the device's. */
static inline const struct recent *interrupts_of(const struct device_activity *device,
						 const struct channel *channel)
{
	return channel->irq ? &channel->irq->activity->interrupts : device->interrupts;
}
