// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/firewall.h"

#include <netinet/in.h>

#include <linux/netfilter.h>

#include "netfilter/hooks.h"
#include "netfilter/rule_text.h"
#include "path/routing.h"
#include "path/ruleset.h"
#include "path/tracking.h"

struct traversal {
	struct walk *walk;
	unsigned hook;
	/* They stay as they were at the start of the hook, though the packet is routed again. */
	const struct net_device *in, *out;
	/* What has let it pass, in words. */
	struct lines passed;
};

static const char *format_ruling(const struct walk *walk, struct ruling ruling)
{
	return format_rule(walk->snapshot, ruling.chain, ruling.rule, walk->packet.version);
}

static void judge_queue(struct traversal *traversal, const struct outcome *outcome)
{
	struct walk *walk = traversal->walk;
	const struct nfqueues *queues = &walk->snapshot->nfqueues;
	const struct nf_verdict *verdict = &outcome->queue;
	const char *rule = format_ruling(walk, outcome->by[RULE_QUEUE]);

	vec_each(queue, &queues->all) {
		if (queue->net != walk->net ||
		    queue->number - verdict->first_queue >= max_u64(verdict->queue_count, 1))
			continue;
		hop_may_drop(walk, "netfilter", NULL, "%s; %s decides, and %u packets wait for it",
			     rule,
			     queue->holders.count
				     ? words(walk, "%d:%s", queue->holders.items->process->pid,
					     queue->holders.items->process->comm)
				     : "a program",
			     queue->queued);
		return;
	}
	if (!queues->table.known || queues->table.damaged)
		hop_may_drop(walk, "netfilter", NULL,
			     "%s; whether a program reads it is not known%s%s", rule,
			     queues->table.problem ? ": " : "",
			     queues->table.problem ? queues->table.problem : "");
	else if (verdict->bypasses)
		lines_add(walk->scope, &traversal->passed, "%s; no program reads it", rule);
	else
		hop_stops(walk, "netfilter", NULL,
			  "%s; no program reads that queue, and it has no bypass", rule);
}

static void judge(struct traversal *traversal, const struct outcome *outcome)
{
	struct walk *walk = traversal->walk;
	const struct net_device *device = traversal->hook == NF_INET_NUMHOOKS ? walk->device : NULL;

	if (outcome->verdicts == 1U << RULE_ACCEPT)
		*vec_push(walk->scope, &traversal->passed) =
			format_ruling(walk, outcome->by[RULE_ACCEPT]);
	else if (outcome->verdicts == 1U << RULE_DROP)
		hop_stops(walk, "netfilter", device, "%s",
			  format_ruling(walk, outcome->by[RULE_DROP]));
	else if (outcome->verdicts == 1U << RULE_QUEUE)
		judge_queue(traversal, outcome);
	else if (outcome->verdicts & 1U << RULE_UNREAD)
		hop_may_divert(walk, "netfilter", device, "%s%s",
			       format_ruling(walk, outcome->by[RULE_UNREAD]),
			       outcome->by[RULE_UNREAD].chain->problem
				       ? ""
				       : words(walk, " (%s)", outcome->why_unread));
	else
		hop_may_drop(walk, "netfilter", device, "%s (%s)",
			     format_ruling(walk, outcome->undecided), outcome->why_undecided);
	if ((outcome->verdicts & 1U << RULE_UNREAD) && !walk->is_scouting)
		vec_last(&walk->path->hops)->is_unread =
			outcome->by[RULE_UNREAD].chain->problem != NULL;
}

static struct outcome run_hook(struct traversal *traversal, const struct nf_hook *hook)
{
	struct walk *walk = traversal->walk;

	return ruleset_run(walk,
			   nf_hook_chain(walk->snapshot, hook, walk->net, walk->packet.version,
					 traversal->hook),
			   traversal->in, traversal->out);
}

static void flush_passed(struct traversal *traversal)
{
	static const char *const names[] = { "prerouting", "input",	  "forward",
					     "output",	   "postrouting", "on the device" };
	struct walk *walk = traversal->walk;
	const char *text = NULL;

	vec_each(line, &traversal->passed)
		text = text ? words(walk, "%s; then %s", text, *line) : *line;
	if (text)
		hop_passes(walk, "netfilter", NULL, "%s: %s", names[traversal->hook], text);
	traversal->passed.count = 0;
}

static void route_again(struct traversal *traversal)
{
	struct walk *walk = traversal->walk;

	flush_passed(traversal);
	route_packet(walk, (struct route_question){ walk->net, walk->packet,
						    .bound_to = walk->bound_to });
}

/* What the rules would do with a new connection of this tuple. Leaves the walk as it was. */
static void compare_with_rules(struct traversal *traversal, const struct nf_hook *hook)
{
	struct walk *walk = traversal->walk, copy = *walk;
	struct tracked fresh = { .entry = { .original = walk->packet.tuple,
					    .reply = tuple_reversed(walk->packet.tuple) },
				 .known_mark_bits = UINT32_MAX };
	struct traversal trial = { &copy, traversal->hook, traversal->in, .out = traversal->out };
	struct outcome last = { .may_not_translate = true };

	copy.tracked = &fresh;
	for (size_t i = 0; i < hook->nat_chains.count && !last.translations.count; i++) {
		last = hook->nat_chains.items[i].kind == CALLS_CHAIN
			       ? run_hook(&trial, &hook->nat_chains.items[i])
			       : (struct outcome){ 0 };
		if (last.verdicts != 1U << RULE_ACCEPT)
			return;
	}
	tracking_check_entry(walk, &last);
}

static void run_nat(struct traversal *traversal, const struct nf_hook *hook)
{
	struct walk *walk = traversal->walk;
	bool is_source =
		traversal->hook == NF_INET_POST_ROUTING || traversal->hook == NF_INET_LOCAL_IN;
	struct tracked *tracked = walk->tracked;
	struct ip_address before = walk->packet.tuple.dst;

	if (walk->ct == CT_UNKNOWN && hook->nat_chains.count)
		hop_may_divert(walk, "conntrack", NULL,
			       "without its entry, it is not known how NAT changes it");
	if (!tracked)
		return;

	bool *is_done = is_source ? &tracked->has_source_nat : &tracked->has_destination_nat;

	if (tracked->is_from_dump && walk->ct == CT_ORIGINAL && !is_source && !walk->is_scouting &&
	    !(walk->in && walk->in->is_loopback))
		compare_with_rules(traversal, hook);
	for (size_t i = 0;
	     i < hook->nat_chains.count && !*is_done && !walk->is_scouting && !has_ended(walk);
	     i++) {
		struct outcome outcome = hook->nat_chains.items[i].kind == CALLS_CHAIN
						 ? run_hook(traversal, &hook->nat_chains.items[i])
						 : (struct outcome){ 0 };

		if (!outcome.verdicts)
			hop_may_divert(walk, "netfilter", NULL, "%s is not modelled",
				       hook->nat_chains.items[i].what);
		else if (outcome.translations.count > 1 ||
			 (outcome.translations.count && outcome.may_not_translate))
			hop_may_divert(walk, "netfilter", NULL, "%s (%s)",
				       format_ruling(walk, outcome.undecided),
				       outcome.why_undecided);
		else if (outcome.translations.count || outcome.verdicts != 1U << RULE_ACCEPT)
			judge(traversal, &outcome);
		if (outcome.translations.count && !has_ended(walk)) {
			flush_passed(traversal);
			tracking_bind(walk, outcome.translations.items, traversal->in,
				      traversal->out);
		}
	}
	*is_done = true;
	if (has_ended(walk) || (!is_source && walk->in && walk->in->is_loopback))
		return;
	tracking_translate(walk, is_source);
	if (traversal->hook == NF_INET_LOCAL_OUT && !same_address(&before, &walk->packet.tuple.dst))
		route_again(traversal);
}

static void run_filter(struct traversal *traversal, const struct nf_hook *hook)
{
	struct walk *walk = traversal->walk;
	struct known_bits before = walk->packet.mark;
	struct outcome outcome = run_hook(traversal, hook);
	bool reroutes = traversal->hook == NF_INET_LOCAL_OUT && hook->reroutes;

	judge(traversal, &outcome);
	if (reroutes && !has_ended(walk) &&
	    (before.value != walk->packet.mark.value || before.known != walk->packet.mark.known))
		route_again(traversal);
}

static void traverse(struct traversal *traversal, const struct nf_hooks *hooks)
{
	struct walk *walk = traversal->walk;

	for (size_t i = 0; i < hooks->count && !has_ended(walk); i++) {
		const struct nf_hook *hook = &hooks->items[i];

		if (hook->kind == CALLS_CONNTRACK)
			tracking_look_up(walk);
		else if (hook->kind == CALLS_NAT)
			run_nat(traversal, hook);
		else if (hook->kind == CALLS_CHAIN && !walk->is_scouting)
			run_filter(traversal, hook);
		else if (!walk->is_scouting)
			hop_may_divert(walk, "netfilter", NULL, "%s is not modelled", hook->what);
	}
	if (!has_ended(walk))
		flush_passed(traversal);
}

void firewall_run(struct walk *walk, unsigned hook)
{
	bool has_in = hook != NF_INET_LOCAL_OUT &&
		      !(hook == NF_INET_POST_ROUTING && walk->packet.is_local);
	struct traversal traversal = { walk, hook, has_in ? walk->in : NULL,
				       .out = hook >= NF_INET_FORWARD ? walk->out : NULL };

	/* The client's side of a forwarded flow is found by its address, before any NAT. */
	if (!(walk->is_scouting && walk->query->start == THROUGH_HERE))
		traverse(&traversal,
			 nf_ip_hooks(walk->snapshot, walk->net, walk->packet.version, hook));
}

void firewall_run_on_device(struct walk *walk, bool ingress)
{
	const struct net_device *device = walk->device;
	struct traversal traversal = { walk, NF_INET_NUMHOOKS, ingress ? device : NULL,
				       .out = ingress ? NULL : device };
	const struct nf_hooks *hooks = nf_device_hooks(walk->snapshot, device, ingress);

	if (hooks->count && (follows_arp(walk) || walk->target.vlan.known))
		hop_may_drop(walk, "netfilter", device,
			     "%s has chains of its own, which are evaluated only for untagged IP "
			     "packets",
			     device->name);
	else
		traverse(&traversal, hooks);
}
