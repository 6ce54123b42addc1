// SPDX-License-Identifier: GPL-2.0-or-later
/* TCP's data or SYNs leave this host, and get no answer. */
#include "diagnose/silence.h"

THRESHOLD(few_connections, 10, COUNT,
	  "any server has a few peers that have gone away; this many are more than a few");
THRESHOLD(idle_per_silent, 4, COUNT,
	  "a few silent connections among this many times as many idle ones prove nothing");

/* Every path takes a packet of this size. */
#define SMALL_SEGMENT 1200
#define ETHERNET_MTU 1500

/* The unanswered connections of a group that no other finding has taken. */
struct silence {
	VEC(const struct connection *) all;
	const struct connection *oldest;
	size_t established, outgoing, to_other_peers, on_large_segments;
	uint64_t shortest;
};

static void add(struct context *context, struct silence *silence,
		const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;

	*vec_push(context->scope, &silence->all) = connection;
	silence->established += socket->state != SOCKET_SYN_SENT;
	silence->outgoing += connection->is_outgoing;
	silence->to_other_peers += !same_address(&connection->peer, &silence->all.items[0]->peer);
	silence->on_large_segments +=
		socket->tcp->mss > SMALL_SEGMENT && socket->send_q > SMALL_SEGMENT;
	silence->shortest = min_u64(silence->shortest, connection->waiting_for);
	if (!silence->oldest || connection->waiting_for > silence->oldest->waiting_for)
		silence->oldest = connection;
}

/*
 * With a `last_answer`, only those that fell silent after it. One whose peer was silent already
 * while others were answered says nothing of the way.
 */
static struct silence find_silence(struct context *context, const struct connection_group *group,
				   const struct map *taken, uint64_t last_answer)
{
	uint64_t longest = last_answer == UNBOUNDED ? UNBOUNDED
						    : last_answer + context->host->thresholds.stall;
	struct silence silence = { .shortest = UNBOUNDED };
	struct address_map dead_peers = { 0 };

	vec_each(connection, &group->all)
		if ((*connection)->waiting_for > longest)
			*address_map_slot(context->scope, &dead_peers, 0, &(*connection)->peer, 0) =
				*connection;
	vec_each(connection, &group->all)
		if ((*connection)->distress == UNANSWERED &&
		    !map_get(taken, (uintptr_t)*connection) &&
		    !address_map_get(&dead_peers, 0, &(*connection)->peer, 0))
			add(context, &silence, *connection);
	return silence;
}

/* A peer that gets none of this host's packets goes on repeating its own. */
static bool is_still_heard(const struct host *host, const struct connection *connection)
{
	return connection->heard_ago < elapsed(host->thresholds.stall, connection->waiting_for);
}

static struct finding *report_silence(struct context *context, const struct connection_group *group,
				      const struct silence *silence, struct map *taken)
{
	const struct connection *oldest = silence->oldest;
	const struct inet_socket *socket = oldest->socket;
	const struct tcp_details *tcp = socket->tcp;
	struct flow_query query = query_of_connection(context->flows, oldest);
	size_t count = silence->all.count;
	bool names_hop = group->kind == BY_GATEWAY || group->kind == BY_PEER;
	struct finding *finding =
		report(context, "%zu TCP connection%s%s%s unanswered", count, plural(count),
		       !names_hop		? ""
		       : group->kind == BY_PEER ? " to "
						: " through ",
		       !names_hop ? ""
				  : format_address(group->kind == BY_PEER ? &oldest->peer
									  : &oldest->next_hop)
					    .text);

	finding->episode = episode_of_age(context->host, exact_age(oldest->waiting_for));
	finding->far_end = oldest->far_end;
	finding->task =
		socket->holders.count ? socket->holders.items->process->threads.items : NULL;
	*vec_push(context->scope, &finding->waiting) = oldest;
	vec_each(connection, &silence->all) {
		map_mark(context->scope, taken, (uintptr_t)*connection);
		if (*connection != oldest)
			*vec_push(context->scope, &finding->waiting) = *connection;
	}
	cite(context, finding, FROM_STATE,
	     "%zu retransmit with no ACK, and %zu wait in SYN-SENT; %s", silence->established,
	     count - silence->established,
	     silence->to_other_peers ? "they have several peers" : "all have one peer");
	cite(context, finding, FROM_STATE, "%s: %u timeouts in a row%s",
	     format_connection(context->scope, oldest), tcp->retransmits,
	     socket->state == SOCKET_SYN_SENT
		     ? " of its SYN"
		     : compose(context, ", last ACK %s ago, window %u, MSS %u",
			       format_duration(tcp->last_ack).text, tcp->snd_wnd, tcp->mss));
	rule_out(context, finding, "a zero window", yes_if(!tcp->snd_wnd));
	if (is_still_heard(context->host, oldest)) {
		cite(context, finding, FROM_STATE,
		     "its peer is still heard, so the loss is on the way to it");
		leave_open(context, finding, "dead-peer", "a firewall drops this host's packets");
		finding->next_step = "capture at the switch and the peer, to see how far they get";
	} else {
		leave_open(context, finding, "dead-peer",
			   "the peer is down, or a firewall drops the packets");
		finding->next_step =
			"capture at the peer or the switch, to see which direction is lost";
	}
	cite_path(context, finding, path_of_connection(context->flows, oldest));
	if (silence->on_large_segments == count) {
		leave_open(context, finding, "mtu-black-hole",
			   compose(context,
				   "an MTU black hole: the small segments of the handshake passed, "
				   "and all wait on large "
				   "ones (path MTU %u)",
				   tcp->pmtu));
		if (tcp->pmtu > ETHERNET_MTU || tcp->bytes_acked.value < tcp->mss)
			finding->next_step = compose(context,
						     "try large pings (ping -M do -s SIZE), and "
						     "compare the MTUs along the path; then %s",
						     finding->next_step);
	}
	suggest_why(context, finding, &query);
	suggest(context, finding,
		"struct inet_connection_sock.icsk_retransmits,icsk_backoff %" PRIx64,
		socket->address);
	return finding;
}

/* A whole device comes here with the connections that no wider cause has taken. */
static struct answer on_peers(struct context *context, const struct connection_group *group,
			      struct map *taken)
{
	struct silence silence = find_silence(context, group, taken, UNBOUNDED);

	if (!silence.all.count ||
	    (group->kind == BY_UPLINK && (min_u64(silence.established, silence.outgoing) <
						  threshold(context->host, few_connections) ||
					  !silence.to_other_peers)))
		return ok("few connections wait but those that have a wider cause");

	struct finding *finding = report_silence(context, group, &silence, taken);

	finding->stops = STOPS_PEERS;
	finding->key = compose(context, "%p", (const void *)group);
	finding->way = connections_over(context->connections, group->uplink);
	return fault(finding, CONFIDENCE_MEDIUM,
		     "other connections that go their way are answered");
}

/* A device, a gateway or a pod is to blame if nothing that goes its way is answered any more. */
static struct answer on_way(struct context *context, const struct connection_group *group,
			    struct map *taken)
{
	const struct host *host = context->host;
	size_t few = threshold(host, few_connections);
	struct tally tally = EMPTY_TALLY;

	tally_add(&tally, group, 0);

	struct silence silence = find_silence(context, group, taken, tally.last_answer);
	struct silence all = find_silence(context, group, taken, UNBOUNDED);

	tally = EMPTY_TALLY;
	tally_add(&tally, group, all.shortest);
	/* One bad member of a bond or a multipath route loses many connections, and not all. */
	if (all.established >= few && all.established > tally.answered && all.to_other_peers)
		silence = all;

	size_t count = silence.all.count;
	bool is_inside = group->uplink && topology_is_internal(context->topology, group->uplink);

	if (!count ||
	    ((is_inside || group->kind == BY_GATEWAY) &&
	     (count < few || !silence.to_other_peers)) ||
	    (group->kind == BY_NETNS && !silence.to_other_peers && silence.oldest->uplink) ||
	    (count == 1 && !(silence.established && silence.outgoing)))
		return ok("some of its connections are answered, or too few wait to blame it");
	if (count == 1 || (count < few && threshold(host, idle_per_silent) * count < tally.idle)) {
		struct answer doubt = suspect(context,
					      "%zu TCP connection%s unanswered, and no other shows "
					      "that the network works: %s",
					      count, count == 1 ? " is" : "s are",
					      format_connection(context->scope, silence.oldest));

		doubt.finding->far_end = silence.oldest->far_end;
		*vec_push(context->scope, &doubt.finding->waiting) = silence.oldest;
		if (group->kind != BY_UPLINK)
			return ok("too few wait to blame it");
		/* It would be wrong to call it one of a few dead peers as well. */
		if (count == 1)
			map_mark(context->scope, taken, (uintptr_t)silence.oldest);
		return doubt;
	}

	struct finding *finding = report_silence(context, group, &silence, taken);

	if (group->kind == BY_UPLINK && !tally.answered && !is_still_heard(host, silence.oldest) &&
	    host_device(host, group->uplink)->is_on_wire)
		leave_open(context, finding, "rx-stalled", "this host's NIC has stopped receiving");
	finding->stops = group->kind == BY_NETNS ? STOPS_NETNS : STOPS_DEVICE;
	return silence.to_other_peers && count >= few
		       ? fault(finding, CONFIDENCE_HIGH,
			       "many connections to several peers went silent together")
		       : fault(finding, CONFIDENCE_MEDIUM,
			       "the connections are few, or all have one peer");
}

static void judge_groups(struct context *context, enum group_kind kind, struct map *taken,
			 struct answer (*judge)(struct context *, const struct connection_group *,
						struct map *))
{
	vec_each(entry, &context->connections->groups) {
		const struct connection_group *group = *entry;
		const struct connection *first = group->all.items[0];
		const struct net_device *device = kind >= BY_NETNS ? first->device : group->uplink;

		/* The host's own namespace is judged by its devices. */
		if (group->kind == kind && group->waiting &&
		    !(kind == BY_NETNS && first->uplink &&
		      first->socket->net == context->state->devices->host_net))
			JUDGE(context,
			      at_object(device, device ? device->net : first->socket->net,
					"unanswered connections"),
			      judge(context, group, taken));
	}
}

static bool is_blamed(const struct context *context, const struct net_device *uplink)
{
	vec_each(finding, &context->found)
		if ((*finding)->id == context->check->id && (*finding)->at.device == uplink &&
		    (*finding)->stops == STOPS_DEVICE)
			return true;
	return false;
}

/* The widest way comes first, and takes its connections from the narrower ones. */
static void run(struct context *context)
{
	struct map taken = { 0 };

	JUDGE(context, AT_MACHINE,
	      ok_if_read(&context->state->inet.table, "the sockets could not be listed"));
	judge_groups(context, BY_UPLINK, &taken, on_way);
	judge_groups(context, BY_GATEWAY, &taken, on_way);
	judge_groups(context, BY_NETNS, &taken, on_way);
	judge_groups(context, BY_UPLINK, &taken, on_peers);
	judge_groups(context, BY_PEER, &taken, on_peers);
	vec_each(entry, &context->connections->groups) {
		const struct net_device *uplink = (*entry)->uplink;

		if ((*entry)->kind == BY_UPLINK && !is_blamed(context, uplink) &&
		    !topology_is_internal(context->topology, uplink))
			JUDGE(context, at_object(uplink, uplink->net, "silent connections"),
			      on_sudden_silence(context, *entry));
	}
	judge_unreplied(context);
	list_traffic_without_mark(context);
}

static const struct check peer_silent = { "peer-silent", LAYER_PEER, .run = run };
CHECK(peer_silent);
