// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/follow.h"

#include <netinet/in.h>

#include "path/walk.h"

/* Far more than pods in a tunnel in a bond need, and the end of a loop. */
#define MAX_STAGES 600
#define MAX_RUNS 16

static void run_stages(struct walk *walk, enum path_stage first, enum path_stage last)
{
	walk->end = ENDED_NOWHERE;
	walk->next = first;
	for (unsigned count = 0; !has_ended(walk) && (last == AT_THE_END || walk->next <= last);
	     count++) {
		walk->stage = walk->next++;
		if (count == MAX_STAGES)
			hop_may_divert(walk, "route", NULL, "the packet goes round in a loop");
		for (const struct step *const *step = __start_step_table;
		     step < __stop_step_table && walk->next == walk->stage + 1 &&
		     count < MAX_STAGES;
		     step++)
			if ((*step)->stage == walk->stage &&
			    !((*step)->only_filters && walk->is_scouting))
				(*step)->take(walk);
	}
}

static void send_from(struct walk *walk, uint64_t net, struct packet packet, const char *way)
{
	packet.is_local = true;
	walk->packet = packet;
	walk->net = net;
	walk->in = NULL;
	walk->ct = CT_INVALID;
	walk->tracked = NULL;
	walk->way = way;
	/* The far end of a forwarded flow may be unknown, and is then not this host either. */
	walk->needs_source = !packet.tuple.src.version &&
			     !(walk->is_scouting && walk->query->start == THROUGH_HERE);
	run_stages(walk, AT_OUTPUT_ROUTE, AT_THE_END);
}

static struct packet first_packet(const struct walk *walk)
{
	const struct flow_query *query = walk->query;
	bool connects = query->socket && query->socket->state == SOCKET_SYN_SENT;

	return (struct packet){ query->tuple,
				query->version,
				walk->options.tos,
				(query->is_new && query->start != TO_HERE) || connects ? TCP_SYN
										       : TCP_LATER,
				bits_of(walk->options.mark),
				walk->options.uid,
				.is_local = true };
}

/*
 * Routes say nothing of where a packet comes in. The socket knows where its last one did; else it
 * is the device that has the address, for which the network will have asked there.
 */
static const struct net_device *ingress_of(const struct walk *walk,
					   const struct ip_address *address)
{
	const struct net_device *last =
		device_with_index(walk->snapshot, walk->query->net, walk->options.last_ingress);
	const struct net_device *owner =
		device_with_address(walk->snapshot, walk->query->net, address);

	if (walk->query->ingress && !walk->tunnels.count)
		return walk->query->ingress;
	if (walk->tunnels.count ||
	    (walk->end == LEFT_THE_MACHINE && walk->out->net != walk->query->net))
		return NULL;
	if (last && !last->is_loopback && device_should_work(last))
		return last;
	return owner && device_should_work(owner) &&
			       (owner->bus_address || owner->lowers.count || owner->peer)
		       ? owner
		       : NULL;
}

/* Goes down from that device to where its frames leave the machine, if they do. */
static void descend_from(struct walk *walk, const struct net_device *device)
{
	struct walk scout = *walk;

	scout.is_scouting = true;
	scout.out = scout.device = device;
	scout.net = device->net;
	scout.target = (struct link_target){ .is_gateway = true };
	scout.failed_neighbour = 0;
	run_stages(&scout, AT_LINK, AT_OTHER_XMIT);
	if (scout.end != LEFT_THE_MACHINE || scout.tunnels.count)
		return;
	walk->end = LEFT_THE_MACHINE;
	walk->out = device;
	walk->device = scout.device;
	walk->internal_port = scout.internal_port;
	walk->target.vlan = scout.target.vlan;
}

/* The far end's answer to the packet that has just left or been delivered. */
static struct arrival turn_around(struct walk *walk)
{
	const struct net_device *ingress = walk->end == WAS_DELIVERED || walk->failed_neighbour
						   ? NULL
						   : ingress_of(walk, &walk->packet.tuple.src);

	if (ingress && (ingress != walk->out || walk->end != LEFT_THE_MACHINE))
		descend_from(walk, ingress);

	struct arrival answer = walk_answer(walk, walk->device);

	if (walk->tunnels.count && vec_last(&walk->tunnels)->listens_on) {
		answer.packet.tuple.sport = 0;
		answer.packet.tuple.dport = vec_last(&walk->tunnels)->listens_on;
	}
	return answer;
}

static void bring_in(struct walk *walk, struct arrival arrival, const char *way)
{
	walk->bound_to = 0;
	if (walk->end == WAS_DELIVERED) {
		arrival.packet.mark = bits_of(walk->receiver.mark);
		arrival.packet.uid = walk->receiver.uid;
		walk->bound_to = walk->receiver.bound_to;
		send_from(walk, walk->net, arrival.packet, way);
		return;
	}
	walk->way = way;
	walk->packet = arrival.packet;
	walk->target = arrival.target;
	walk_receive(walk, arrival.device);
	run_stages(walk, AT_RX_RING, AT_THE_END);
}

static bool gets_an_answer(const struct walk *walk)
{
	return walk->end == LEFT_THE_MACHINE ||
	       (walk->end == WAS_DELIVERED && !walk->tunnels.count);
}

static void follow_from_here(struct walk *walk)
{
	send_from(walk, walk->query->net, first_packet(walk), "out");
	if (!gets_an_answer(walk))
		return;
	bring_in(walk, turn_around(walk), "back");
	if (walk->end == LEFT_THE_MACHINE)
		hop_may_divert(walk, "route", walk->device,
			       "the answer leaves the machine by %s, and may or may not come back",
			       walk->device->name);
}

static bool rules_depend_on_ingress(struct walk *walk)
{
	vec_each(rule, &fib_of(walk->snapshot, walk->query->net, walk->query->version)->rules)
		if (rule->iif_name || rule->mark_mask)
			return true;
	return false;
}

/* However a client's packet comes, it is of no use if the answer has nowhere to go. */
static void end_without_client(struct walk *walk, const struct packet *answer)
{
	struct hop hop = walk->scouted;

	if (hop.name && hop.state == HOP_STOPPED && text_in_list(hop.name, "rule route xfrm") &&
	    answer->tuple.dst.version && !rules_depend_on_ingress(walk)) {
		hop.way = "back";
		*vec_push(walk->scope, &walk->path->hops) = hop;
		return;
	}
	hop_may_divert(walk, hop.name && hop.state == HOP_UNKNOWN ? hop.name : "route", NULL,
		       "it is not known by which device the client would come%s%s",
		       hop.name ? ": " : "", hop.name ? hop.evidence : "");
}

/* Where the first packet comes from is found by sending an answer to it. */
static void follow_from_outside(struct walk *walk)
{
	const struct flow_query *query = walk->query;
	struct packet packet = first_packet(walk);

	if (query->start == THROUGH_HERE)
		packet.tuple = tuple_reversed(packet.tuple);
	packet.tcp = TCP_LATER;
	walk->is_scouting = true;
	send_from(walk, query->net, packet, "in");
	walk->is_scouting = false;
	walk->entries.count = 0;
	if (!gets_an_answer(walk)) {
		walk->tunnels.count = 0;
		walk->packet = packet;
	}

	struct arrival arrival = turn_around(walk);
	struct packet *first =
		walk->tunnels.count ? &walk->tunnels.items[0].inner.packet : &arrival.packet;

	if (!gets_an_answer(walk)) {
		end_without_client(walk, &packet);
		return;
	}
	if (query->is_new) {
		first->tcp = TCP_SYN;
		first->tuple.sport = first->tuple.sport ? first->tuple.sport : NEW_CLIENT_PORT;
	}
	bring_in(walk, arrival, "in");
	if (gets_an_answer(walk) && !walk->failed_neighbour)
		bring_in(walk, walk_answer(walk, walk->device), "back");
}

/* Puts the blame on a cause, and not on the first hop that shows its effect. */
static void find_stop(const struct walk *walk, struct path *path)
{
	struct hop *last = path->hops.count ? vec_last(&path->hops) : NULL;
	bool is_stopped = last && last->state == HOP_STOPPED;

	if (walk->failed_neighbour && is_stopped && walk->failed_neighbour != path->hops.count) {
		struct hop *neighbour = &path->hops.items[walk->failed_neighbour - 1];

		neighbour->state = HOP_UNKNOWN;
		neighbour->evidence =
			words(walk, "%s; its requests or their answers stop further on",
			      neighbour->evidence);
		last->is_link_layer = true;
	} else if (last && walk->stale_entry &&
		   (walk->failed_neighbour ||
		    (is_stopped && text_in_list(last->name, "route socket")))) {
		path->hops.items[walk->stale_entry - 1].state = HOP_STOPPED;
		path->hops.items[walk->stale_entry - 1].is_link_layer = true;
	}
	path->stop = path->first_unknown = NULL;
	vec_each(hop, &path->hops) {
		if (hop->state == HOP_STOPPED && !path->stop)
			path->stop = hop;
		if (hop->state == HOP_UNKNOWN && !path->first_unknown && !path->stop)
			path->first_unknown = hop;
	}
}

static struct path *run_once(struct walk *walk)
{
	const struct flow_query *query = walk->query;

	walk->path = scope_new(walk->scope, struct path);
	walk->path->query = *query;
	walk->packet = first_packet(walk);
	walk->net = query->net;
	walk->bound_to = walk->options.bound_to;
	walk->way = query->start == FROM_HERE ? "out" : "in";
	if (query->start != THROUGH_HERE)
		run_stages(walk, AT_TASK, AT_ADDRESS);
	if (!has_ended(walk))
		(query->start == FROM_HERE ? follow_from_here : follow_from_outside)(walk);
	find_stop(walk, walk->path);
	return walk->path;
}

/* Counts on like an odometer. False once every pick has been taken. */
static bool pick_next(struct choice_made *choices, size_t count)
{
	while (count--) {
		if (++choices[count].taken < choices[count].count)
			return true;
		choices[count].taken = 0;
	}
	return false;
}

static bool end_alike(const struct path *a, const struct path *b)
{
	return a->stop && b->stop ? same_text(a->stop->name, b->stop->name) : a->stop == b->stop;
}

const struct path *path_follow(struct paths *paths, struct flow_query query)
{
	struct snapshot *snapshot = paths->snapshot;
	struct walk start = { paths,
			      snapshot,
			      snapshot->target->scope,
			      &query,
			      query.socket ? socket_options_read(snapshot, query.socket)
					   : (struct socket_options){ known(0), query.uid,
								      .queue = NO_INDEX },
			      .next = AT_TASK };
	struct walk walk = start;
	struct path *first = run_once(&walk), *shown = first;
	size_t chooser = walk.choices[0].hop;

	for (unsigned runs = 1; pick_next(walk.choices, min_u64(walk.choices_made, MAX_CHOICES));
	     runs++) {
		memcpy(start.choices, walk.choices, sizeof(walk.choices));
		walk = start;

		struct path *other = runs < MAX_RUNS ? run_once(&walk) : NULL;

		if (other && end_alike(first, other)) {
			shown = other->first_unknown && !shown->first_unknown ? other : shown;
			continue;
		}

		struct hop *hop = &first->hops.items[chooser];
		const struct hop *stop = first->stop ? first->stop : other ? other->stop : NULL;

		hop->evidence =
			other ? words(&start,
				      "%s; the kernel picks by a hash, and one way stops at %s: %s",
				      hop->evidence, stop->name, stop->evidence)
			      : words(&start,
				      "%s; the kernel picks by a hash, among too many ways to "
				      "follow",
				      hop->evidence);
		hop->state = HOP_UNKNOWN;
		first->hops.count = chooser + 1;
		first->leaves_by = NULL;
		find_stop(&start, first);
		return first;
	}
	return shown;
}
