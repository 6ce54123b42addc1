// SPDX-License-Identifier: GPL-2.0-or-later
/* A next hop that traffic needs does not answer ARP or neighbour discovery. */
#include "diagnose/silence.h"

THRESHOLD(still_wanted, 120, SECONDS,
	  "TCP waits up to this long between two tries, so an entry used since is needed");
THRESHOLD(scanned_addresses, 16, COUNT,
	  "this many unresolved neighbours may be a scan of an empty link");

#define RESOLVED (NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PERMANENT)
#define UNRESOLVED (NUD_INCOMPLETE | NUD_FAILED)

/* The neighbours of one device and IP version. An answer in either version shows a live link. */
struct link_state {
	size_t resolved, unresolved;
	/* How long ago any of those that resolve answered, and any default gateway among them. */
	uint64_t last_answer, last_gateway_answer;
};

static struct age age_of_stamp(const struct context *context, uint64_t age)
{
	return tick_age(&context->state->dump, age, "the neighbour's time stamps are unreadable");
}

/*
 * Each new round of ARP sets `updated`, so that dates only the last. An entry that never resolved
 * has failed since it was made. Of one that did, the connections that wait tell how long.
 */
static struct age failing_for(const struct context *context, const struct neighbour *entry,
			      const struct tally *tally)
{
	struct age age = age_of_stamp(context, entry->updated_age),
		   unconfirmed = age_of_stamp(context, entry->confirmed_age);

	if (!entry->has_answered)
		return longer_of(age, age_of_stamp(context, entry->created_age));
	if (tally->waiting)
		return longer_of(age, shorter_of(exact_age(tally->longest_wait), unconfirmed));
	return age;
}

static struct finding *report_neighbour(struct context *context, const struct neighbour *entry,
					const struct link_state *link, struct age age)
{
	struct address_text address = format_address(&entry->ip);
	struct finding *finding = report(context, "%s %s not answering %s",
					 entry->is_default_gateway ? "default gateway"
					 : entry->is_gateway	   ? "gateway"
								   : "neighbour",
					 address.text, entry->ip.version == 4 ? "ARP" : "ND");

	finding->far_end = topology_owner(context->topology, 0, &entry->ip);
	finding->unanswered = entry->ip;
	finding->episode = episode_of_age(context->host, age);
	cite(context, finding, FROM_STATE,
	     "the entry is %s; a packet needed it %s ago, and %u wait%s for it",
	     neighbour_state_name(entry), format_duration(entry->used_age).text,
	     entry->queued_packets, entry->queued_packets == 1 ? "s" : "");
	cite(context, finding, FROM_STATE, "%s; %zu other neighbour%s on this link %s an address",
	     entry->has_answered ? compose(context, "it last answered %s ago",
					   format_duration(entry->confirmed_age).text)
				 : "this entry has never resolved",
	     link->resolved, plural(link->resolved), link->resolved == 1 ? "has" : "have");
	suggest(context, finding, "struct neighbour.nud_state,probes,updated,used %" PRIx64,
		entry->address);
	finding->next_step = compose(
		context, "check that %s is up, and the VLAN and port security on the way to it",
		address.text);
	return finding;
}

/* A SYN may be for a host that has never been there. */
static bool has_lost_a_connection(const struct connection_group *way)
{
	for (size_t i = 0; way && i < way->all.count; i++)
		if (way->all.items[i]->distress &&
		    way->all.items[i]->socket->state != SOCKET_SYN_SENT)
			return true;
	return false;
}

static struct answer on_neighbour(struct context *context, const struct neighbour *entry,
				  const struct link_state *link)
{
	const struct host *host = context->host;
	const struct connection_group *way =
		connections_by_hop(context->connections, entry->device, &entry->ip);
	struct tally tally = EMPTY_TALLY;

	tally_add(&tally, way, 0);

	struct age age = failing_for(context, entry, &tally);
	struct truth is_late = is_stall(host, age);
	/* Only a failure leads from a resolved state back to INCOMPLETE. */
	bool has_failed = entry->state == NUD_FAILED || (entry->state == NUD_INCOMPLETE &&
							 (entry->has_answered || surely(is_late)));
	/* An entry that is merely STALE proves nothing, so only an answer from after the failure
	 * counts. */
	uint64_t since = max_u64(age.min, host->thresholds.stall);

	if (!has_failed && !surely(is_stall(host, age_of_stamp(context, entry->updated_age))))
		return ok_if_not(is_stall(host, age_of_stamp(context, entry->updated_age)),
				 "it was asked a moment ago");
	if (surely(exceeds(host, age_of_stamp(context, entry->used_age), still_wanted)) ||
	    (!has_failed && !entry->is_gateway))
		return ok("no packet has needed it of late, or it is only being probed");
	if (entry->is_gateway && (!has_failed || (entry->is_default_gateway && !tally.waiting &&
						  link->last_gateway_answer != UNBOUNDED)))
		return suspect(context, "the gateway %s is %s%s", format_address(&entry->ip).text,
			       neighbour_state_name(entry),
			       has_failed ? ", though another default gateway resolves"
					  : ", and has not answered its probes yet");

	struct tally on_link = EMPTY_TALLY;

	if (!entry->is_gateway && link->last_answer >= since &&
	    link->unresolved < threshold(host, scanned_addresses))
		tally_add(&on_link, connections_over(context->connections, entry->device), since);

	bool link_is_dead = link->last_answer >= since && !on_link.answered &&
			    host_device(host, entry->device)->is_on_wire &&
			    (!link->resolved || has_lost_a_connection(way) ||
			     (entry->has_answered &&
			      surely_not(exceeds(host, age_of_stamp(context, entry->confirmed_age),
						 still_wanted))));

	if (!entry->is_gateway && link_is_dead &&
	    link->unresolved >= threshold(host, scanned_addresses))
		return suspect(context,
			       "none of its %zu neighbours resolves; a scan of an empty link looks "
			       "the same",
			       link->unresolved);

	struct finding *finding = report_neighbour(context, entry, link, age);

	for (size_t i = 0; way && i < way->all.count; i++) {
		if (way->all.items[i]->distress) {
			cite_path(context, finding,
				  path_of_connection(context->flows, way->all.items[i]));
			break;
		}
	}
	if (entry->is_gateway)
		return fault(finding, CONFIDENCE_HIGH,
			     "packets are routed through it, and it does not resolve");
	leave_open(context, finding, "dead-host", "that host may just be off");
	if (link_is_dead)
		return fault(finding, CONFIDENCE_MEDIUM, "nothing on this link has answered since");
	finding->stops = STOPS_PEERS;
	finding->key = compose(context, "%" PRIx64, entry->address);
	finding->way = connections_over(context->connections, entry->device);
	if (way)
		vec_each(connection, &way->all)
			if ((*connection)->distress)
				*vec_push(context->scope, &finding->waiting) = *connection;
	return fault(finding, CONFIDENCE_HIGH, "it does not resolve, while others on its link do");
}

/* Nothing tests a permanent entry, so only the moment at which it was set speaks against it. */
static struct answer on_static_gateway(struct context *context, const struct neighbour *entry)
{
	const struct connection *waiting = unanswered_after(
		context->host, silence_over(context, entry->device), entry->updated_age);

	if (!waiting || !same_address(&waiting->next_hop, &entry->ip))
		return ok("no silence began when its entry was set");

	struct finding *finding = report(context, "gateway %s silent with its new permanent entry",
					 format_address(&entry->ip).text);

	finding->episode = episode_of_age(context->host, exact_age(entry->updated_age));
	cite(context, finding, FROM_STATE,
	     "the entry was set %s ago, and no connection has been answered since",
	     format_duration(entry->updated_age).text);
	cite(context, finding, FROM_STATE, "%s has waited for %s",
	     format_connection(context->scope, waiting),
	     format_duration(waiting->waiting_for).text);
	leave_open(context, finding, "peer-silent", "the network failed at the same moment");
	suggest(context, finding, "netdev_times routes");
	finding->next_step = "compare the entry's link-layer address with the gateway's own";
	return fault(finding, CONFIDENCE_MEDIUM,
		     "nothing shows whether its address is the right one");
}

static void run(struct context *context)
{
	const struct snapshot *state = context->state;
	struct link_state *links =
		scope_array(context->scope, 2 * state->devices->all.count, struct link_state);

	JUDGE(context, AT_MACHINE,
	      state->routes.table.known ? ok_if_read(&state->neighbours.table,
						     "the neighbour tables could not be read")
					: not_checked("the routes could not be read"));
	for (size_t i = 0; i < 2 * state->devices->all.count; i++)
		links[i].last_answer = links[i].last_gateway_answer = UNBOUNDED;
	for (int round = 0; round < 2; round++) {
		vec_each(entry, &state->neighbours.all) {
			struct link_state *both =
				&links[2 * (entry->device - state->devices->all.items)];
			struct link_state *link = &both[entry->ip.version == 6];
			uint64_t answered =
				entry->state == NUD_PERMANENT
					? UNBOUNDED
					: age_of_stamp(context, entry->confirmed_age).max;

			if (round && (entry->state & (UNRESOLVED | NUD_PROBE)))
				JUDGE(context,
				      at_object(entry->device, entry->device->net,
						compose(context, "neighbour %s",
							format_address(&entry->ip).text)),
				      on_neighbour(context, entry, link));
			if (round && entry->state == NUD_PERMANENT && entry->is_default_gateway &&
			    entry->device->net == state->devices->host_net)
				JUDGE(context,
				      at_object(entry->device, entry->device->net,
						"permanent gateway"),
				      on_static_gateway(context, entry));
			link->unresolved += !round && (entry->state & UNRESOLVED);
			if (round || !(entry->state & RESOLVED))
				continue;
			for (struct link_state *each = both; each < both + 2; each++) {
				each->resolved += each == link || entry->is_gateway;
				each->last_answer = min_u64(each->last_answer, answered);
			}
			if (entry->is_default_gateway)
				link->last_gateway_answer =
					min_u64(link->last_gateway_answer,
						min_u64(answered, UNBOUNDED - 1));
		}
	}
}

static const struct check neighbour_failed = { "neighbour-failed", LAYER_NEIGHBOUR, .run = run };
CHECK(neighbour_failed);
