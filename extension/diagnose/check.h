// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A check is one file in checks/ that finds one class of fault. It sees only the host as it was
 * read, so it reads no memory and prints nothing.
 */
#pragma once

#include "diagnose/describe.h"
#include "diagnose/finding.h"
#include "diagnose/flows.h"
#include "diagnose/threshold.h"
#include "diagnose/txq.h"

/* What the user asked about. */
struct selection {
	bool (*wants)(const void *context, const struct net_device *device);
	/* NULL unless a process, an address or a port was given. */
	bool (*wants_socket)(const void *context, const struct inet_socket *socket);
	const void *context;
	struct maybe queue, netns, pid;
	bool names_devices;
};

struct context {
	struct scope *scope;
	const struct host *host;
	const struct snapshot *state;
	const struct softirqs *softirqs;
	const struct topology *topology;
	const struct connections *connections;
	struct flows *flows;
	const struct device_stalls *stalls; /* one for each device */
	struct selection selection;
	bool explain;

	/* Who is being asked about what. */
	const struct check *check;
	struct location at;

	struct diagnosis *diagnosis;
	struct findings found;
	struct map noted;
	/* By device, as silence_over() has found them. */
	struct map silences;
};

struct check {
	const char *id;
	enum check_layer layer;
	/* Shutting down stops devices and traffic, but is no excuse for a hang of this class. */
	bool holds_in_shutdown;
	/* It is asked about each object for which it has a function. */
	struct answer (*on_cpu)(struct context *, const struct cpu_softirqs *);
	struct answer (*on_device)(struct context *, const struct host_device *);
	struct answer (*on_queue)(struct context *, const struct host_device *, const struct txq *);
	struct answer (*on_napi)(struct context *, const struct host_device *,
				 const struct host_napi *);
	struct answer (*on_irq)(struct context *, const struct host_device *,
				const struct host_irq *);
	struct answer (*on_rx_ring)(struct context *, const struct host_device *,
				    const struct ring *);
	/* Words a stall that the queue's state machine has put down to this class. */
	struct answer (*on_stall)(struct context *, const struct stall *);
	/* Walks any other objects itself, with JUDGE(). */
	void (*run)(struct context *);
};

#define CHECK(name)                                                                                \
	static const struct check *const listed_##name                                             \
		__attribute__((used, section("check_table"))) = &(name)

/* The linker gathers what CHECK() lists. */
extern const struct check *const __start_check_table[] __attribute__((visibility("hidden")));
extern const struct check *const __stop_check_table[] __attribute__((visibility("hidden")));

/* `device` may be NULL. */
static inline struct location at_device(const struct net_device *device)
{
	return (struct location){ device, .queue = NO_INDEX, .cpu = NO_INDEX,
				  .net = device ? device->net : 0 };
}

struct location at_channel(const struct host_device *device, const struct channel *channel);
struct location at_napi(const struct host_device *device, const struct host_napi *napi);
struct location at_irq(const struct host_device *device, const struct host_irq *irq);
/* `device` may be NULL, and `net` 0 for the whole machine. */
struct location at_object(const struct net_device *device, uint64_t net, const char *name);
#define AT_MACHINE at_device(NULL)

/* Takes the current check's answer about `context->at`. */
void record(struct context *context, struct answer answer);
#define JUDGE(context, location, answer) ((context)->at = (location), record(context, answer))

static inline struct answer ok(const char *why)
{
	return (struct answer){ ANSWER_OK, why, NULL };
}

/* All with the same reason are listed together, so `why` holds no figures. */
static inline struct answer not_checked(const char *why)
{
	return (struct answer){ ANSWER_NOT_CHECKED, why, NULL };
}

/* For a condition of the fault that is not known to hold. */
static inline struct answer ok_if_not(struct truth condition, const char *why_ok)
{
	return surely_not(condition) ? ok(why_ok) : not_checked(condition.why);
}

static inline struct answer ok_if_read(const struct table *table, const char *otherwise)
{
	return table->known ? ok("its table was read")
			    : not_checked(table->problem ? table->problem : otherwise);
}

/* A healthy machine does not look like this, but the dump proves nothing. */
struct answer suspect(struct context *context, const char *format, ...) PRINTF_LIKE(2);

static inline struct answer fault(struct finding *finding, enum confidence confidence,
				  const char *reason)
{
	finding->confidence = confidence;
	finding->confidence_reason = reason;
	return (struct answer){ ANSWER_FAULT, reason, finding };
}

/* A finding at the current location, which goes on and has no date until the check gives one. */
struct finding *report(struct context *context, const char *summary_format, ...) PRINTF_LIKE(2);
/* One with the dates and facts of a stall, and the commands that show it. */
struct finding *report_stall(struct context *context, const struct stall *stall,
			     const char *summary);

#define compose(context, ...) scope_printf((context)->scope, __VA_ARGS__)
#define cite(context, finding, source, ...)                                                        \
	facts_add((context)->scope, &(finding)->facts, source, __VA_ARGS__)
#define suggest(context, finding, ...) lines_add((context)->scope, &(finding)->checks, __VA_ARGS__)

/* Quotes the lines of these kinds (a mask) from `since` on, or the recent ones for NO_TIME. */
void cite_log(struct context *context, struct finding *finding, const struct logged_lines *lines,
	      unsigned kinds, uint64_t since);
/* Says which hops of this host a connection passes, and leaves open those that are unknown. */
void cite_path(struct context *context, struct finding *finding, const struct path *path);
/* The command that follows a connection. */
void suggest_why(struct context *context, struct finding *finding, const struct flow_query *query);
/* The crash commands that show a ring. */
void suggest_ring(struct context *context, struct finding *finding, const struct ring *ring);
/* Lists another cause as ruled out, if the dump shows that it does not hold. */
void rule_out(struct context *context, struct finding *finding, const char *cause,
	      struct truth holds);
void leave_open(struct context *context, struct finding *finding, const char *id, const char *text);

/* As not_checked(), with what the headline calls it. */
void list_unchecked(struct context *context, struct location at, const char *topic,
		    const char *why);

/* Something worth knowing about the current location, which changes no verdict. */
void note(struct context *context, const char *format, ...) PRINTF_LIKE(2);
/* For what a host may have thousands of: only the first with this format is kept. */
#define note_once(context, format, ...)                                                            \
	(map_mark((context)->scope, &(context)->noted, (uintptr_t)(format))                        \
		 ? note(context, format, __VA_ARGS__)                                              \
		 : (void)0)

bool is_selected(const struct selection *selection, const struct location *at);
/* Whether the machine's shutdown or suspend may have brought about what began at that time. */
bool may_be_shutdown(const struct host *host, uint64_t time);

/* One that a device fills, and whose count of buffers or of unread frames is known. */
static inline bool is_rx_ring(const struct net_device *device, const struct ring *ring)
{
	return !ring->tx && ring->queue != NO_INDEX &&
	       (ring->outstanding.known || ring->done.known) &&
	       !(device->hardware.traits & SOFTWARE_RINGS);
}

static inline bool rx_ring_is_full(const struct ring *ring)
{
	return ring->is_full || (ring->outstanding.known && ring->done.known &&
				 ring->done.value >= ring->outstanding.value);
}

static inline const struct device_stalls *stalls_of(const struct context *context,
						    const struct host_device *device)
{
	return &context->stalls[device - context->host->devices.items];
}
