// SPDX-License-Identifier: GPL-2.0-or-later
/* A limit that all traffic shares is reached. */
#include "diagnose/rule.h"

#define BACKLOG "netdev_max_backlog"
#define BACKLOG_ADVICE "raise net.core." BACKLOG ", or spread the load over more CPUs"
#define FEWEST_DROPS 100
#define NOTED_FROM 90

static const struct kind {
	const char *name;
	/* Why the kernel drops a packet there, and a word in the name of the function that does. */
	const char *reason, *place;
	/* At the limit the kernel evicts what it can, so a full table may yet refuse nothing. */
	bool evicts;
	unsigned explains;
	const char *effect, *advice;
} kinds[] = {
	{ "nf_conntrack_max", "NETFILTER_DROP", NULL, true, CLASS(CLASS_PEER_SILENT),
	  "new flows are dropped",
	  "find what opens the flows; raise the limit, or shorten conntrack's timeouts" },
	{ "gc_thresh3", "NEIGH_CREATEFAIL", "", true, NO_ANSWERS,
	  "no packet goes to a new neighbour",
	  "raise gc_thresh1 to gc_thresh3; all namespaces share the table" },
	{ "tcp_mem", "PROTO_MEM", "tcp", false,
	  CLASS(CLASS_APP_NOT_READING) | CLASS(CLASS_PEER_SILENT),
	  "TCP drops what it receives, and cannot queue more to send",
	  "find why the sockets are not read or closed, before raising the limit" },
	{ "udp_mem", "PROTO_MEM", "udp", false, CLASS(CLASS_APP_NOT_READING),
	  "UDP drops what it receives",
	  "find why the sockets are not read, before raising the limit" },
	{ "tcp_max_orphans", NULL, NULL, true, 0, "closed connections are reset with data unsent",
	  "find why the peers do not take the data; raise the limit" },
	{ "ip_local_port_range", NULL, NULL, false, 0, "new connections fail with EADDRNOTAVAIL",
	  "reuse connections, widen the range, or add source addresses" },
	{ BACKLOG, "CPU_BACKLOG", "", false, NO_ANSWERS, "received packets are dropped",
	  BACKLOG_ADVICE },
};

static const struct kind *kind_named(const char *name)
{
	const struct kind *kind = kinds;

	while (kind + 1 < kinds + COUNT_OF(kinds) && !same_text(kind->name, name))
		kind++;
	return kind;
}

static struct finding *report_kind(struct context *context, const struct kind *kind)
{
	struct finding *finding = report(context, "%s reached: %s", kind->name, kind->effect);

	finding->key = kind->name;
	finding->also_explains = kind->explains;
	finding->next_step = kind->advice;
	return finding;
}

static bool is_dropped_for(const struct drop_burst *burst, const struct kind *kind)
{
	return same_text(burst->reason, kind->reason) &&
	       (!kind->place || strstr(burst->place, kind->place));
}

static uint64_t count_failures(const struct limit *limit)
{
	uint64_t sum = 0;

	vec_each(counter, &limit->failures)
		sum += counter->count.value;
	return sum;
}

static struct finding *report_limit(struct context *context, const struct limit_evidence *evidence)
{
	const struct kind *kind = kind_named(evidence->name);
	const struct limit *limit = evidence->state;
	struct finding *finding = report_kind(context, kind);
	struct lines failures = { 0 };

	suggest_check(context, finding, "netdev_times summary");
	if (!limit || !limit->used.known)
		return finding;
	finding->netns = limit->netns;
	cite(context, finding, FROM_STATE, "%s", say_limit(context->scope, limit));
	if (limit->in_time_wait)
		cite(context, finding, FROM_STATE, "%" PRIu64 " of them are in TIME_WAIT",
		     limit->in_time_wait);
	if (limit->top_user && finding->episode.ending == ONGOING) {
		finding->task = limit->top_user->threads.items;
		cite(context, finding, FROM_STATE, "%d:%s holds most: %" PRIu64,
		     limit->top_user->pid, limit->top_user->comm, limit->top_use);
	}
	vec_each(counter, &limit->failures)
		if (counter->count.value)
			lines_add(context->scope, &failures, "%s %" PRIu64, counter->name,
				  counter->count.value);
	if (failures.count)
		cite(context, finding, FROM_STATE, "since the boot: %s",
		     lines_join(context->scope, &failures, failures.count));
	if (limit->check)
		*vec_push(context->scope, &finding->checks) = limit->check;
	/* A firewall drops for the same reason, so those drops count only beside a full table. */
	vec_each(other, &context->evidence->subjects)
		if (!kind->place && other->drops && is_dropped_for(other->drops, kind))
			cite(context, finding, FROM_TRACE, "%" PRIu64 " packets dropped for %s",
			     other->drops->drops, kind->reason);
	return finding;
}

static struct answer on_hit(struct context *context, const struct subject *subject)
{
	return found(report_limit(context, subject->limit), CONFIDENCE_HIGH,
		     subject->episode->ending == ONGOING
			     ? "the log reports it, and it is still full"
			     : "the log reports it");
}

static struct answer on_limit(struct context *context, const struct subject *subject)
{
	const struct limit *limit = subject->limit->state;
	const struct kind *kind = kind_named(limit->name);

	if (!limit->used.known || !limit->most.known)
		return cannot_tell(
			scope_printf(context->scope, "%s: %s", limit->name,
				     limit->problem ? limit->problem : "it is unreadable"));

	uint64_t percent = percent_used(limit);
	bool can_reuse = limit->reuses_time_wait && limit->in_time_wait;

	if (percent >= 100 && !can_reuse && (!kind->evicts || count_failures(limit)))
		return kind->evicts
			       ? found(report_limit(context, subject->limit), CONFIDENCE_MEDIUM,
				       "it is full and has refused some, at unknown times")
			       : found(report_limit(context, subject->limit), CONFIDENCE_HIGH,
				       "nothing more fits");
	if (!can_reuse && (percent >= 100 || (percent >= NEARLY_FULL && count_failures(limit))))
		return suspect(context, "%s are in use, but nothing dates a refusal",
			       say_limit(context->scope, limit));
	if (percent >= NOTED_FROM)
		note(context, "%s are in use", say_limit(context->scope, limit));
	return not_found("there is room");
}

static struct answer on_drops(struct context *context, const struct subject *subject)
{
	const struct drop_burst *burst = subject->drops;
	const struct kind *kind = burst->overload == BACKLOG_FULL ? kind_named(BACKLOG) : NULL;

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].place && is_dropped_for(burst, &kinds[i]))
			kind = &kinds[i];
	if (!kind || 100 * burst->drops < context->evidence->thresholds.loss * burst->packets.value)
		return not_found("they are few, or no full table is their reason");

	struct finding *finding = report_kind(context, kind);

	if (burst->overload == BACKLOG_FULL)
		cite(context, finding, FROM_STATE, "net.core." BACKLOG " is %s",
		     say_number(context->snapshot->backlog_limit).text);
	cite(context, finding, FROM_TRACE, "%" PRIu64 " packets dropped at %s", burst->drops,
	     burst->place);
	suggest_check(context, finding, "netdev_times drops");
	return found(finding, CONFIDENCE_HIGH, "each drop is on record, with its reason");
}

static struct answer on_cpu(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct cpu_state *cpu = subject->cpu->state;
	struct maybe most = context->snapshot->backlog_limit;
	uint64_t dropped = cpu->dropped.value;

	if (!most.known || !cpu->backlog.known)
		return cannot_tell(BACKLOG " or a CPU's backlog is unreadable");
	if (dropped && cpu->backlog.value >= most.value && cpu->backlog.value) {
		struct finding *finding = report_kind(context, kind_named(BACKLOG));

		cite(context, finding, FROM_STATE,
		     "its backlog holds %" PRIu64 " of %" PRIu64
		     " packets, and has dropped %" PRIu64,
		     cpu->backlog.value, most.value, dropped);
		suggest_check(context, finding, "struct softnet_data.input_pkt_queue %" PRIx64,
			      cpu->softnet);
		return found(finding, CONFIDENCE_MEDIUM, "it is full, for an unknown time");
	}
	/* On a machine that has just booted, even a counter is recent. */
	if (is_recent(evidence, 0) && !evidence->coverage.has_drops && dropped >= FEWEST_DROPS &&
	    100 * dropped >= evidence->thresholds.loss * (dropped + cpu->processed.value))
		return suspect(context,
			       "CPU %u has dropped %" PRIu64 " packets for " BACKLOG " (%" PRIu64
			       ") in the %s since the boot",
			       cpu->cpu, dropped, most.value, say_duration(evidence->end).text);
	return not_found("its backlog has room");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	(void)subject;
	return table_answer(&context->snapshot->limits.table, "each limit is judged on its own",
			    "the limits could not be read");
}

const struct rule limit_reached_rule = { "limit-reached", CLASS(CLASS_DROPS), CLASS(CLASS_DROPS),
					 .stands_alone = true,
					 .on = { [ON_MACHINE] = on_machine,
						 [ON_CPU] = on_cpu,
						 [ON_LIMIT] = on_limit,
						 [ON_LIMIT_HIT] = on_hit,
						 [ON_DROPS] = on_drops } };
