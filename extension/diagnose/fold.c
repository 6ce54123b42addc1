// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/fold.h"

#include "diagnose/servers.h"

/* More findings than this are not compared with each other, which would take too long. */
#define MAX_CAUSES_COMPARED 1000

/* A finding that can explain others: a cause, or one of its effects. */
struct candidate {
	const struct finding *finding;
	struct finding *cause;
	struct device_list devices; /* those that it stops, and all above them */
};

static bool are_on_other_channels(const struct location *first, const struct location *second)
{
	if (first->device != second->device)
		return false;
	if (first->napi && second->napi)
		return first->napi != second->napi;
	return first->irq && second->irq && first->irq != second->irq;
}

static bool covers_netns(const struct finding *cause, const struct finding *effect)
{
	const struct connection *waiting = effect->waiting.count ? effect->waiting.items[0] : NULL;
	uint64_t net = cause->at.net;

	return !net || net == effect->at.net || (effect->far_end && effect->far_end->net == net) ||
	       (waiting && waiting->uplink && waiting->uplink->net == net);
}

static bool covers(const struct candidate *candidate, const struct finding *effect)
{
	const struct finding *cause = candidate->finding;
	const struct connection *waiting = effect->waiting.count ? effect->waiting.items[0] : NULL;

	if (cause->task && effect->task && cause->task->address == effect->task->address &&
	    effect->layer <= LAYER_SOCKET)
		return true;
	/* Nothing in the network keeps a program from reading what it has already got. */
	if (effect->layer == LAYER_SOCKET)
		return false;
	if (cause->hop && cause->unanswered.version &&
	    same_address(&cause->unanswered, &effect->unanswered))
		return true;
	if (cause->at.cpu != NO_INDEX && effect->at.cpu != NO_INDEX)
		return cause->at.cpu == effect->at.cpu;
	if (cause->stops == STOPS_PEERS)
		return waiting && cause->waiting.count &&
		       (same_address(&waiting->peer, &cause->waiting.items[0]->peer) ||
			(effect->far_end && effect->far_end == cause->waiting.items[0]->device));
	if (cause->stops != STOPS_DEVICE && cause->stops != STOPS_LINK &&
	    (effect->layer >= LAYER_NEIGHBOUR || !effect->at.device) && covers_netns(cause, effect))
		return true;
	if (!cause->at.device)
		return false;
	if (device_list_has(&candidate->devices, effect->far_end) ||
	    device_list_has(&candidate->devices, effect->leaves_by) ||
	    (waiting && device_list_has(&candidate->devices, waiting->uplink)))
		return true;
	/* With the host's only way out go the tunnels that take it. */
	if (cause->impact.reach == REACH_HOST && effect->layer >= LAYER_NEIGHBOUR &&
	    ((effect->at.device && topology_is_tunnel(effect->at.device)) ||
	     (waiting && waiting->uplink && topology_is_tunnel(waiting->uplink))))
		return true;
	/* A connection that lost its route and its address no longer says which device it used. */
	if (waiting && waiting->unrouted_in)
		return cause->at.net == waiting->unrouted_in;
	return device_list_has(&candidate->devices, effect->at.device) &&
	       (cause->id == effect->id || !are_on_other_channels(&cause->at, &effect->at));
}

static bool overlap(const struct host *host, const struct finding *cause,
		    const struct finding *effect)
{
	/* Two stalls of one queue are two episodes, however close. */
	bool is_repeat = cause->id == effect->id && cause->at.queue == effect->at.queue &&
			 cause->at.device == effect->at.device;
	uint64_t margin = is_repeat ? 0 : host->thresholds.stall;

	/* TCP backs off, so a connection stays silent for a while after the network is back. */
	if (cause->episode.ending == OVER && effect->episode.ending == ONGOING &&
	    !(effect->layer >= LAYER_PEER && effect->layer <= LAYER_SERVER &&
	      surely_not(older_than(age_of(host, cause->episode.last), TCP_RTO_MAX))))
		return false;
	if (is_repeat && cause->at.channel && effect->at.channel &&
	    cause->episode.last <= effect->episode.began)
		return false;
	return !episode_ended_before(&cause->episode, &effect->episode, margin) &&
	       !episode_ended_before(&effect->episode, &cause->episode, margin);
}

/* Connections that a hop of this host stops are not also the peer's silence. */
static bool holds_connections_of(const struct finding *cause, const struct finding *effect)
{
	if (!cause->hop || effect->layer != LAYER_PEER || !effect->waiting.count ||
	    effect->waiting.count > cause->waiting.count)
		return false;
	vec_each(connection, &cause->waiting)
		if (*connection == effect->waiting.items[0])
			return true;
	return false;
}

static bool explains(const struct host *host, const struct candidate *candidate,
		     const struct finding *effect)
{
	const struct finding *cause = candidate->finding;
	bool is_same_class = cause->id == effect->id;

	if (is_same_class && (cause->key || effect->key))
		return same_text(cause->key, effect->key) && overlap(host, cause, effect);
	if (is_same_class ? cause != candidate->cause : effect->layer < cause->explains_from)
		return false;

	struct truth by_server = servers_explain(cause, effect);

	if (!is_unsure(by_server))
		return surely(by_server) && overlap(host, cause, effect);
	if (holds_connections_of(cause, effect))
		return overlap(host, cause, effect);
	/* What hurts one guest or peer does not account for an outage of others. */
	if (cause->impact.reach < REACH_SERVICE && cause->impact.reach < effect->impact.reach &&
	    !(effect->far_end && effect->far_end->net == cause->at.net))
		return false;
	return covers(candidate, effect) && overlap(host, cause, effect);
}

static bool is_stacked(const struct finding *finding)
{
	return finding->at.device && finding->at.device->lowers.count && !finding->also_on.count;
}

static int in_order_of_cause(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;
	int order = compare_u64(first->layer, second->layer);

	if (!order)
		order = compare_u64(first->episode.ending, second->episode.ending);
	if (!order)
		order = compare_u64(is_stacked(first), is_stacked(second));
	if (!order)
		order = compare_u64(second->impact.reach, first->impact.reach);
	if (!order)
		order = compare_u64(second->confidence, first->confidence);
	if (!order)
		order = compare_u64(first->episode.began, second->episode.began);
	return order ? order : compare_u64(first->serial, second->serial);
}

/* A program that keeps only itself waiting comes after what shuts others out. */
static uint64_t rank_of(const struct finding *finding)
{
	enum reach reach = finding->impact.reach;

	if ((reach == REACH_PEER && finding->hop) ||
	    (reach == REACH_PROGRAM && finding->has_clients))
		return 2 * REACH_PROGRAM + 1;
	return 2 * (uint64_t)reach;
}

static int worst_first(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;
	int order = compare_u64(second->is_picked, first->is_picked);

	if (!order)
		order = compare_u64(rank_of(second), rank_of(first));
	if (!order)
		order = compare_u64(first->episode.ending != ONGOING,
				    second->episode.ending != ONGOING);
	if (!order)
		order = compare_u64(first->layer, second->layer);
	if (!order && first->episode.ending != ONGOING)
		order = compare_u64(second->episode.last, first->episode.last);
	return order ? order : in_order_of_cause(a, b);
}

static void attach(struct scope *scope, struct finding *cause, const struct finding *effect)
{
	*vec_push(scope, &cause->consequences) = effect;
	if (cause->at.device == effect->at.device && cause->at.queue == NO_INDEX &&
	    effect->at.channel)
		cause->at.queue = effect->at.queue;
}

static struct device_list devices_stopped(struct scope *scope, const struct finding *finding)
{
	struct device_list devices = { 0 };

	if (finding->at.device)
		devices = device_and_uppers(scope, finding->at.device);
	vec_each(device, &finding->also_on) {
		struct device_list stack = device_and_uppers(scope, *device);

		vec_each(each, &stack)
			*vec_push(scope, &devices) = *each;
	}
	return devices;
}

struct findings fold_findings(const struct context *context, struct findings found)
{
	VEC(struct candidate) candidates = { 0 };
	struct findings causes = { 0 };

	servers_arrange(context->scope, &found);
	vec_sort(&found, in_order_of_cause);
	vec_each(entry, &found) {
		struct finding *finding = *entry, *cause = NULL;
		bool hurts = !finding->is_doubt && finding->impact.reach > REACH_UNKNOWN;

		for (size_t i = 0; i < candidates.count && !cause; i++)
			if (explains(context->host, &candidates.items[i], finding))
				cause = candidates.items[i].cause;
		if (!cause)
			cause = *vec_push(context->scope, &causes) = finding;
		else if (hurts || (!finding->is_doubt && finding->waiting.count))
			attach(context->scope, cause, finding);
		if (hurts && candidates.count < MAX_CAUSES_COMPARED)
			*vec_push(context->scope, &candidates) =
				(struct candidate){ finding, cause,
						    devices_stopped(context->scope, finding) };
	}
	vec_sort(&causes, worst_first);
	return causes;
}
