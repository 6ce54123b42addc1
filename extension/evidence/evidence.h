// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * All that the rules may look at: the state, the rings, the log and the trace, joined by device and
 * channel and put on the log's clock. This is the only place that decides what is a stall.
 */
#pragma once

#include "evidence/outage.h"
#include "evidence/thresholds.h"
#include "util/text.h"

/* A line of the log that is about the network. */
struct logged {
	uint64_t time;
	enum log_kind kind;
	const struct net_device *device; /* NULL if it is about the machine, or is ambiguous */
	int32_t queue;
	const char *text;
	size_t index; /* in the snapshot's log */
};

struct logged_lines {
	const struct logged **items;
	size_t count, capacity;
};

#define LOGGED(kind) (1U << (kind))
#define HANG_LINES (LOGGED(LOG_WATCHDOG) | LOGGED(LOG_HANG) | LOGGED(LOG_HANG_AND_RESET))
#define RESET_LINES                                                                                \
	(LOGGED(LOG_HANG_AND_RESET) | LOGGED(LOG_RESET) | LOGGED(LOG_RESET_DONE) |                 \
	 LOGGED(LOG_RESET_FAILED))
#define LINK_LINES (LOGGED(LOG_LINK_UP) | LOGGED(LOG_LINK_DOWN))

/* By how much a device's counters grew in the second before `time`, as the recorder saw it. */
struct counter_step {
	uint64_t time;
	uint64_t rx_packets, tx_packets, rx_missed, rx_pause, carrier_changes;
};

/* A stall that the recorder's watcher saw. */
struct watcher_report {
	int32_t queue;
	uint64_t from, until;
};

struct irq_evidence {
	const struct irq_line *state;
	/* The NAPI that it schedules, if that is known and is one alone. */
	const struct napi_evidence *napi;
	bool serves_napi;
	int32_t cpu, queue;
	/* Whether the trace hides none of its interrupts, and none of the work that they bring. */
	bool traced, work_is_traced;
	uint64_t last_interrupt, silent_for;
	struct irq_activity *activity;
};

struct napi_evidence {
	const struct napi *state;
	const struct irq_evidence *irq;
	/* The transmit queue that it cleans, where the device has several NAPIs; else NO_INDEX. */
	int32_t queue;
	/* The second is NO_TIME unless the trace hides none of its polls and runs to the dump. */
	uint64_t last_poll, unpolled_for;
	bool work_is_traced;
	struct napi_activity *activity;
};

/* A transmit queue, with the ring, the NAPI and the interrupt that serve it where those are known.
 */
struct channel {
	const struct tx_queue *queue;
	const struct ring *ring;
	const struct napi_evidence *napi;
	const struct irq_evidence *irq;

	/* Whether packets wait for the device; unknown with neither BQL nor a ring. */
	struct maybe in_flight;
	/* Whether it would be stuck if it stayed like this. */
	bool waiting;
	/* The age of trans_start when the panic began. */
	uint64_t idle_for;
	/* By the trace: the packets left in the driver and in the device's qdiscs, and their age.
	 */
	uint64_t traced_in_flight, traced_in_flight_for, traced_backlog, traced_backlog_for;
	/* The trace runs to the dump, and shows a packet completed with none left long since. */
	bool seen_completing;
	const struct stall *ongoing;
	struct queue_activity *activity;
};

struct stall {
	struct episode episode;
	const struct channel *channel; /* NULL if only the device is known */
	/* The trace shows packets that stayed in the driver, or that it completed every one. */
	bool packets_in_flight, all_completed, first_has_gso;
	/* What happened meanwhile, where the trace shows it. */
	struct maybe polls, interrupts;
	bool sends_cleaned_nothing, cleaned_without_irq, worked_without_irq;
	uint64_t pause_frames;
	/* The watchdog fired; a reset followed; and the device has not worked since. */
	bool timed_out, never_recovered, logged_lost_irq, logged_pause;
	uint64_t reset_at;
};

struct device_evidence {
	const struct net_device *state;
	VEC(struct channel) channels;
	VEC(struct napi_evidence) napis;
	VEC(struct irq_evidence) irqs;
	VEC(struct stall *) stalls;
	const struct stall *ongoing;
	struct logged_lines log;
	VEC(struct counter_step) counters;
	VEC(struct watcher_report) watcher_reports;

	/* Whether the trace would show any packet that it received. */
	bool rx_is_traced, has_rx_rings;
	/* If it was busy and then received nothing: its last packets, and the silence since. */
	uint64_t rx_burst, rx_burst_span, rx_last, rx_silent_for;
	const struct logged *failed_refill;
	struct link_evidence link;
	bool has_default_route, has_flapped;
	struct device_activity *activity;
	const struct waiting *waiting; /* see queued.h */
};

struct cpu_evidence {
	const struct cpu_state *state;
	/* For how long it had taken no interrupt, and run no softirq, when the panic began. */
	uint64_t irqs_off_for, starved_for;
	/* Whether it was inside NET_RX at the dump. */
	struct maybe in_net_rx;
	/* By the trace: when it entered NET_RX and did not leave, or raised it and did not enter.
	 */
	uint64_t entered_at, raised_at;
};

enum overload {
	NO_OVERLOAD,
	QDISC_FULL,
	BACKLOG_FULL,
	RING_FULL,
	NO_MEMORY
};

/* Drops of one kind with no pause between them. */
struct drop_burst {
	enum overload overload;
	const char *reason, *place;
	uint64_t drops;
	struct maybe packets; /* that came the same way meanwhile */
};

enum subject_kind {
	/* Things, as they were at the dump. */
	ON_MACHINE,
	ON_CPU,
	ON_DEVICE,
	ON_QUEUE,
	ON_NAPI,
	ON_IRQ,
	ON_RX_RING,
	ON_SOCKET,
	ON_READ_QUEUE,
	ON_LIMIT,
	ON_NEIGHBOUR,
	/* Episodes. */
	ON_STALL,
	ON_RESET_LOOP,
	ON_IDLE_POLLS,
	ON_IRQ_BURST,
	ON_SOFTIRQ_WAIT,
	ON_RX_LOSS,
	ON_DROPS,
	ON_FLAPPING,
	ON_LIMIT_HIT,
	ON_PATH,
	ON_DEPARTURE, /* with no episode until the log reports it */
	SUBJECT_KIND_COUNT
};

/* What a rule is asked about. The members that do not apply to its kind are NULL. */
struct subject {
	enum subject_kind kind;
	const struct device_evidence *device;
	const struct channel *channel;
	const struct napi_evidence *napi;
	const struct irq_evidence *irq;
	const struct cpu_evidence *cpu;
	const struct ring *ring;
	const struct socket_evidence *socket;
	const struct episode *episode;
	const struct stall *stall;
	const struct drop_burst *drops;
	const struct read_queue *read_queue;
	const struct limit_evidence *limit;
	const struct neighbour_evidence *neighbour;
	const struct path *path;
	const struct departure *departure;
	/* The resets, polls, interrupts or frames that make up its episode. */
	uint64_t count;
};

struct socket_evidence {
	const struct full_socket *state;
	/* By the trace; `unread_for` is NO_TIME if it could have missed a read. */
	uint64_t last_read, longest_pause, unread_for;
};

/* How far the trace reaches, on the log's clock. */
struct coverage {
	/* Why there is no trace to argue from; NULL if there is one. */
	const char *absence;
	/* Of all CPUs. NO_TIME if they are never all covered. */
	uint64_t from, until;
	uint64_t first_event, last_event;
	/* It was recording until the dump, or less than the stall time before it. */
	bool current, damaged, has_drops;
	/* Add this to a time of the trace. Unless `anchored`, the result is only a latest bound. */
	int64_t offset;
	uint64_t slack;
	bool anchored;
};

struct evidence {
	struct scope *scope;
	const struct snapshot *snapshot;
	struct thresholds thresholds;
	/* When the panic began, or else the time of the dump. */
	uint64_t end;
	struct coverage coverage;

	/* In the order of the snapshot's. */
	struct device_evidence *devices;
	struct cpu_evidence *cpus;
	VEC(struct logged) log;
	/* Those of its lines that are about no one device. */
	struct logged_lines machine_log;
	VEC(struct subject) subjects;
	/* The CPUs that may have been polling, and the NAPIs that look as if they were polled. */
	size_t cpus_polling, unlisted_napis;
	/* For how long the RTNL has been held or wanted, and how its owner is stopping a device. */
	uint64_t rtnl_held_for;
	const char *rtnl_stopping;
	/* What could not be read, in words. */
	struct lines gaps;
	bool left_episodes_out;

	struct activity *activity;
};

static inline struct device_evidence *evidence_of(const struct evidence *evidence,
						  const struct net_device *device)
{
	return device ? &evidence->devices[device - evidence->snapshot->devices->all.items] : NULL;
}

static inline bool is_long(const struct evidence *evidence, uint64_t duration)
{
	return at_least(duration, evidence->thresholds.stall);
}

/* Not yet a stall, but longer than a healthy queue takes. */
static inline bool is_longish(const struct evidence *evidence, uint64_t duration)
{
	return at_least(duration, evidence->thresholds.stall / 4);
}

static inline bool is_recent(const struct evidence *evidence, uint64_t time)
{
	return elapsed(time, evidence->end) <= evidence->thresholds.recent;
}

/* Closing a NIC can take seconds when its firmware is slow. */
static inline bool is_slow_close(const struct evidence *evidence)
{
	return at_least(evidence->rtnl_held_for, 5 * evidence->thresholds.stall);
}

/* An age at the dump, less the time that the panic itself took. */
static inline uint64_t age_before_panic(const struct evidence *evidence, uint64_t age)
{
	uint64_t dying = elapsed(evidence->end, evidence->snapshot->now);

	return dying == NO_TIME ? age : elapsed(dying, age);
}

/* Something that has gone on for at least `age`, which may be NO_TIME. */
static inline struct episode episode_of_age(const struct evidence *evidence, uint64_t age)
{
	uint64_t hz = evidence->snapshot->hz.value;

	return (struct episode){ .began = { elapsed(age, evidence->end), hz ? NS_PER_SEC / hz : 0 },
				 .maybe_earlier = age != NO_TIME,
				 .last = evidence->end,
				 .until = NO_TIME,
				 .duration = age };
}

static inline uint64_t shifted(uint64_t time, int64_t offset)
{
	if (time == NO_TIME)
		return NO_TIME;
	return offset < 0 ? elapsed(-(uint64_t)offset, time) : time + (uint64_t)offset;
}

static inline uint64_t on_log_clock(const struct coverage *coverage, uint64_t time)
{
	return shifted(time, coverage->offset);
}

static inline uint64_t on_trace_clock(const struct coverage *coverage, uint64_t time)
{
	return shifted(time, (int64_t) - (uint64_t)coverage->offset);
}

/* As `since=` and `until=` want it. */
static inline struct phrase say_trace_time(const struct evidence *evidence, uint64_t time)
{
	return say_time(on_trace_clock(&evidence->coverage, time));
}

/* "123:name" */
static inline const char *say_task(struct scope *scope, const struct task *task)
{
	return task->address ? scope_printf(scope, "%d:%s", task->pid, task->comm)
			     : "an unknown task";
}
