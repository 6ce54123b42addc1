// SPDX-License-Identifier: GPL-2.0-or-later
/* A limit that all traffic shares is reached. */
#include "diagnose/check.h"

THRESHOLD(nearly_full, 95, PERCENT, "a busy table hovers just under its limit");
THRESHOLD(worth_a_note, 90, PERCENT, "a table this full is worth a note");
THRESHOLD(report_gap, 120, SECONDS,
	  "lines of the log about one limit that are this close are one episode");
THRESHOLD(backlog_drops, 100, COUNT,
	  "a CPU's backlog is suspect from this many drops in a recent boot");

#define MAX_RUNS 64

static const struct kind {
	const char *name;
	/* Why the kernel drops a packet there, and a word in the name of the function that does. */
	const char *reason, *place;
	/* At the limit the kernel evicts what it can, so a full table may yet refuse nothing. */
	bool evicts;
	enum check_layer explains_from;
	/* `service` is whom it stops, if that is not all traffic. */
	const char *effect, *service, *advice;
} kinds[] = {
	{ "nf_conntrack_max", "NETFILTER_DROP", NULL, true, LAYER_IP, "new flows are dropped", NULL,
	  "find what opens the flows; raise the limit, or shorten conntrack's timeouts" },
	{ "gc_thresh3", "NEIGH_CREATEFAIL", "", true, LAYER_NEIGHBOUR,
	  "no packet goes to a new neighbour", NULL,
	  "raise gc_thresh1 to gc_thresh3; all namespaces share the table" },
	{ "tcp_mem", "PROTO_MEM", "tcp", false, LAYER_SOCKET,
	  "TCP drops what it receives, and cannot queue more to send", NULL,
	  "find why the sockets are not read or closed, before raising the limit" },
	{ "udp_mem", "PROTO_MEM", "udp", false, LAYER_SOCKET, "UDP drops what it receives",
	  "every UDP socket", "find why the sockets are not read, before raising the limit" },
	{ "tcp_max_orphans", NULL, NULL, true, LAYER_NONE,
	  "closed connections are reset with data unsent", "the peers of closed connections",
	  "find why the peers do not take the data; raise the limit" },
	{ "ip_local_port_range", NULL, NULL, false, LAYER_NONE,
	  "new connections fail with EADDRNOTAVAIL", "every program that needs such a port",
	  "reuse connections, widen the range, or add source addresses" },
	{ "memory.max", NULL, NULL, false, LAYER_SOCKET, "its sockets drop what they receive", NULL,
	  "find why the cgroup's sockets are not read, before raising its limit" },
	{ "netdev_max_backlog", "CPU_BACKLOG", "", false, LAYER_NEIGHBOUR,
	  "received packets are dropped", NULL,
	  "raise net.core.netdev_max_backlog, or spread the load over more CPUs" },
};

#define BACKLOG (&kinds[COUNT_OF(kinds) - 1])

static const struct kind *kind_of(enum limit_kind kind)
{
	static const uint8_t rows[] = {
		[LIMIT_ARP] = 1,	 [LIMIT_ND] = 1,	[LIMIT_TCP_MEMORY] = 2,
		[LIMIT_UDP_MEMORY] = 3,	 [LIMIT_ORPHANS] = 4,	[LIMIT_PORTS_TO_PEER] = 5,
		[LIMIT_PORTS_BOUND] = 5, [LIMIT_PORTS_UDP] = 5, [LIMIT_MEMCG] = 6
	};

	return &kinds[rows[kind]];
}

static uint64_t percent_used(const struct limit *limit)
{
	return limit->most.value
		       ? min_u64(limit->used.value, UINT64_MAX / 100) * 100 / limit->most.value
		       : 0;
}

static const char *format_limit(struct context *context, const struct limit *limit)
{
	return compose(context, "%s of %s %s (%s%s%s)", format_number(limit->used).text,
		       format_number(limit->most).text, limit->unit, limit->sysctl,
		       limit->netns.known ? ", netns " : "",
		       limit->netns.known ? format_number(limit->netns).text : "");
}

static bool is_dropped_for(const struct drop_burst *burst, const struct kind *kind)
{
	return same_text(burst->reason, kind->reason) &&
	       (!kind->place || strstr(burst->place, kind->place));
}

/* conntrack's early_drop makes room for the new flow, and so refuses nothing. */
static bool has_refused(const struct limit *limit)
{
	vec_each(counter, &limit->failures)
		if (counter->count.value && !same_text(counter->name, "early_drop"))
			return true;
	return false;
}

/* `limit` is NULL if only the log or the trace tells of it. */
static struct finding *report_limit(struct context *context, const struct kind *kind,
				    const struct limit *limit, struct episode episode)
{
	struct finding *finding = report(context, "%s reached: %s", kind->name, kind->effect);
	bool is_of_pod = limit && limit->net && limit->net != context->state->devices->host_net;
	struct lines failures = { 0 };

	finding->key = compose(context, "%s %" PRIx64, kind->name, is_of_pod ? limit->net : 0);
	finding->at.net = limit ? limit->net : 0;
	finding->episode = episode;
	finding->explains_from = kind->explains_from;
	finding->service = kind->service;
	finding->stops = kind->service && !is_of_pod ? STOPS_SERVICE : STOPS_NETNS;
	finding->next_step = kind->advice;
	suggest(context, finding, "netdev_times summary");
	if (!limit || !limit->used.known)
		return finding;
	cite(context, finding, FROM_STATE, "%s", format_limit(context, limit));
	if (limit->in_time_wait)
		cite(context, finding, FROM_STATE,
		     "%" PRIu64 " of them are in TIME_WAIT, and none can be reused",
		     limit->in_time_wait);
	if (limit->top_user && episode.ending == ONGOING) {
		finding->task = limit->top_user->threads.items;
		finding->stops = limit->kind == LIMIT_MEMCG ? STOPS_PROGRAM : finding->stops;
		cite(context, finding, FROM_STATE, "%d:%s holds most: %" PRIu64,
		     limit->top_user->pid, limit->top_user->comm, limit->top_use);
	}
	vec_each(counter, &limit->failures)
		if (counter->count.value)
			lines_add(context->scope, &failures, "%s %" PRIu64, counter->name,
				  counter->count.value);
	if (failures.count)
		cite(context, finding, FROM_STATE, "since the boot: %s",
		     lines_join(context->scope, &failures, SIZE_MAX));
	if (limit->check)
		*vec_push(context->scope, &finding->checks) = limit->check;
	/* A firewall drops for the same reason, so those drops count only beside a full table. */
	vec_each(burst, &context->host->drop_bursts)
		if (!kind->place && is_dropped_for(burst, kind))
			cite(context, finding, FROM_TRACE, "%" PRIu64 " packets dropped for %s",
			     burst->drops.count, kind->reason);
	return finding;
}

static struct answer on_lines(struct context *context, const struct logged *first,
			      struct streak lines)
{
	const struct host *host = context->host;
	const struct limit *limit = NULL;
	enum ending ending = OVER;

	/* The log names no namespace, so its lines go to the table that is fullest. */
	vec_each(each, &context->state->limits.all)
		if (each->kind == first->limit &&
		    (!limit || percent_used(each) > percent_used(limit)))
			limit = each;
	if (!surely(exceeds(host, age_of(host, lines.until), report_gap)))
		ending = !limit || !limit->used.known || !limit->most.known    ? END_UNKNOWN
			 : percent_used(limit) >= threshold(host, nearly_full) ? ONGOING
									       : OVER;

	struct finding *finding = report_limit(context, kind_of(first->limit), limit,
					       episode_of_events(host, lines, FROM_LOG, ending));

	cite(context, finding, FROM_LOG, "%s", format_logged(context->scope, first));
	if (lines.count > 1)
		cite(context, finding, FROM_LOG, "and %" PRIu64 " more such line%s, up to %s",
		     lines.count - 1, plural(lines.count - 1), format_time(lines.until).text);
	if (ending == ONGOING)
		map_mark(context->scope, &context->noted, (uintptr_t)limit);
	return fault(finding, CONFIDENCE_HIGH,
		     ending == ONGOING ? "the log reports it, and it is still full"
				       : "the log reports it");
}

/* Newest first, as a log may have more episodes than are worth listing. */
static void judge_log(struct context *context, enum limit_kind kind)
{
	const struct logged_lines *log = &context->host->machine_log;
	const struct logged *first = NULL;
	struct streak lines = { 0 };
	size_t runs = 0;

	for (size_t i = log->count; i-- && runs < MAX_RUNS;) {
		const struct logged *line = log->items[i];

		if (line->kind != LOG_LIMIT || line->limit != kind)
			continue;
		if (first && first->time - line->time > threshold(context->host, report_gap)) {
			record(context, on_lines(context, first, lines));
			lines.count = 0;
			runs++;
		}
		lines = (struct streak){ line->time, lines.count ? lines.until : line->time,
					 lines.count + 1 };
		first = line;
	}
	if (first)
		record(context, on_lines(context, first, lines));
}

static struct answer on_limit(struct context *context, const struct limit *limit)
{
	const struct host *host = context->host;
	const struct kind *kind = kind_of(limit->kind);
	uint64_t percent = percent_used(limit);

	if (!limit->used.known || !limit->most.known)
		return not_checked(compose(context, "%s: %s", limit->name,
					   limit->problem ? limit->problem : "it is unreadable"));
	if (limit->reusable || (kind->evicts && !has_refused(limit))) {
		if (percent >= threshold(host, worth_a_note))
			note(context, "%s are in use, but the kernel can make room",
			     format_limit(context, limit));
		return ok("the kernel has refused nothing, or can reuse entries");
	}
	/* The kernel charges a cgroup in batches, so one that is out of memory stays just below. */
	if (percent >= (limit->kind == LIMIT_MEMCG ? threshold(host, nearly_full) : 100))
		return fault(report_limit(context, kind, limit, UNDATED),
			     kind->evicts ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH,
			     kind->evicts ? "it is full and has refused some, at unknown times"
					  : "nothing more fits");
	if (percent >= threshold(host, nearly_full) && has_refused(limit))
		return suspect(context, "%s are in use, but nothing dates a refusal",
			       format_limit(context, limit));
	if (percent >= threshold(host, worth_a_note))
		note(context, "%s are in use", format_limit(context, limit));
	return ok("there is room");
}

static struct answer on_burst(struct context *context, const struct drop_burst *burst)
{
	const struct kind *kind = burst->overload == BACKLOG_FULL ? BACKLOG : NULL;

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].place && is_dropped_for(burst, &kinds[i]))
			kind = &kinds[i];
	if (!kind ||
	    100 * burst->drops.count < context->host->thresholds.loss * burst->packets.value)
		return ok("they are few, or no full table is their reason");

	struct finding *finding =
		report_limit(context, kind, NULL, episode_of_trace(context->host, burst->drops));

	if (kind == BACKLOG)
		cite(context, finding, FROM_STATE, "net.core.%s is %s", kind->name,
		     format_number(context->state->backlog_limit).text);
	cite(context, finding, FROM_TRACE, "%" PRIu64 " packets dropped at %s", burst->drops.count,
	     burst->place);
	suggest(context, finding, "netdev_times drops");
	return fault(finding, CONFIDENCE_HIGH, "each drop is on record, with its reason");
}

static struct answer on_cpu(struct context *context, const struct cpu_softirqs *softirqs)
{
	const struct host *host = context->host;
	const struct cpu_state *cpu = softirqs->state;
	struct maybe most = context->state->backlog_limit;
	uint64_t dropped = cpu->dropped.value;

	if (!most.known || !cpu->backlog.known)
		return not_checked("netdev_max_backlog or a CPU's backlog is unreadable");
	if (dropped && cpu->backlog.value >= most.value && cpu->backlog.value) {
		struct finding *finding = report_limit(context, BACKLOG, NULL, UNDATED);

		cite(context, finding, FROM_STATE,
		     "its backlog holds %" PRIu64 " of %" PRIu64
		     " packets, and has dropped %" PRIu64,
		     cpu->backlog.value, most.value, dropped);
		suggest(context, finding, "struct softnet_data.input_pkt_queue %" PRIx64,
			cpu->softnet);
		return fault(finding, CONFIDENCE_MEDIUM, "it is full, for an unknown time");
	}
	/* On a machine that has just booted, even a counter is recent. */
	if (is_recent(host, 0) && !host->coverage.has_drops &&
	    dropped >= threshold(host, backlog_drops) &&
	    100 * dropped >= host->thresholds.loss * (dropped + cpu->processed.value))
		return suspect(context,
			       "CPU %u has dropped %" PRIu64
			       " packets for netdev_max_backlog (%" PRIu64
			       ") in the %s since the boot",
			       cpu->cpu, dropped, most.value, format_duration(host->end).text);
	return ok("its backlog has room");
}

static void run(struct context *context)
{
	JUDGE(context, AT_MACHINE,
	      ok_if_read(&context->state->limits.table, "the limits could not be read"));
	for (enum limit_kind kind = 0; kind <= LIMIT_ORPHANS; kind++)
		judge_log(context, kind);
	vec_each(limit, &context->state->limits.all)
		if (!map_get(&context->noted, (uintptr_t)limit))
			JUDGE(context, at_object(NULL, limit->net, limit->name),
			      on_limit(context, limit));
	vec_each(burst, &context->host->drop_bursts)
		JUDGE(context, at_object(burst->device, 0, "burst of drops"),
		      on_burst(context, burst));
}

static const struct check limit_reached = { "limit-reached", LAYER_LIMIT, .on_cpu = on_cpu,
					    .run = run };
CHECK(limit_reached);
