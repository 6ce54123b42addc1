// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/connections.h"

#include "diagnose/threshold.h"

THRESHOLD(failed_attempts, 2, COUNT,
	  "one lost segment is everyday, so a connection waits only after this many timeouts or "
	  "failed probes in a row");
THRESHOLD(unanswered_for, 3, STALLS,
	  "a connection waits only once it has had no answer for this long");

/* As deep as pods are nested in practice, and a bound on a loop of veths. */
#define MAX_NAMESPACES_CROSSED 4

enum {
	TAG_LISTENER,
	TAG_FULL_LISTENER,
	TAG_UNRESOLVED
};

struct finder {
	const struct host *host;
	const struct topology *topology;
	struct connections *connections;
	struct address_map marks;
};

uint64_t shortest_wait(const struct host *host)
{
	return threshold(host, unanswered_for);
}

static struct age age_of_stamp(const struct finder *finder, uint64_t age)
{
	return tick_age(&finder->host->state->dump, age, NULL);
}

static void find_way(const struct finder *finder, struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;
	const struct topology *topology = finder->topology;
	struct ip_address source = address_unmapped(socket->src);
	const struct net_device *owner = topology_owner(topology, socket->net, &source);
	struct next_hop hop = { socket->device, .gateway = socket->has_gateway
								   ? socket->next_hop
								   : (struct ip_address){ 0 } };

	/* TCP drops its cached route after a few timeouts, and the addresses are what is left. */
	if (!hop.device)
		hop = topology_next_hop(topology, socket->net,
					owner && !owner->is_loopback ? owner : NULL,
					&connection->peer);
	connection->far_end = topology_owner(topology, socket->net, &connection->peer);
	connection->device = hop.device;
	if (connection->far_end || (hop.device && hop.device->is_loopback))
		return;
	connection->far_end = topology_owner(topology, 0, &connection->peer);
	connection->lost_address = !owner;
	connection->unrouted_in = hop.device ? 0 : socket->net;
	for (unsigned i = 0; i < MAX_NAMESPACES_CROSSED && hop.device && hop.device->peer &&
			     hop.device->net != finder->host->state->devices->host_net;
	     i++) {
		const struct net_device *outer = hop.device->peer;
		struct next_hop onward =
			topology_next_hop(topology, outer->net, NULL, &connection->peer);
		const struct net_device *far_end = connection->far_end;
		bool stays_inside =
			far_end && (far_end->net == outer->net ||
				    (far_end->peer && far_end->peer->net == outer->net));

		if (hop.gateway.version && !onward.device && !stays_inside)
			connection->unrouted_in = outer->net;
		if (hop.gateway.version && onward.device && !stays_inside)
			hop = onward;
		else
			hop = (struct next_hop){ .device = outer->uppers.count
								   ? outer->uppers.items[0]
								   : outer };
	}
	connection->uplink = hop.device;
	connection->has_gateway = hop.gateway.version;
	connection->next_hop = connection->has_gateway ? hop.gateway : connection->peer;
}

/*
 * A duplicate ACK proves only that the peer can reach us, so an ACK counts no later than the data
 * that it acknowledges.
 */
static uint64_t answered_ago(const struct finder *finder, const struct inet_socket *socket)
{
	const struct tcp_details *tcp = socket->tcp;

	if (!tcp)
		return age_of_stamp(finder, socket->closed_for).max;
	if (socket->state == SOCKET_SYN_SENT || tcp->retransmits || socket->is_blocked_here)
		return UNBOUNDED;

	uint64_t acked = age_of_stamp(finder, tcp->last_ack).max;

	if (!tcp->unacked && tcp->snd_wnd)
		acked = max_u64(acked, age_of_stamp(finder, tcp->last_sent).max);
	return min_u64(acked, age_of_stamp(finder, tcp->last_received).max);
}

static uint64_t heard_ago(const struct finder *finder, const struct inet_socket *socket)
{
	const struct tcp_details *tcp = socket->tcp;

	if (socket->state == SOCKET_SYN_SENT)
		return UNBOUNDED;
	return age_of_stamp(finder,
			    tcp ? min_u64(tcp->last_ack, tcp->last_received) : socket->closed_for)
		.max;
}

static void find_distress(const struct finder *finder, struct connection *connection)
{
	const struct host *host = finder->host;
	const struct inet_socket *socket = connection->socket;
	const struct tcp_details *tcp = socket->tcp;
	bool is_connecting = socket->state == SOCKET_SYN_SENT;
	/* With a long RTO, the second timeout comes long after the user has begun to wait. */
	bool has_long_rto = tcp->rto != NO_TIME && tcp->rto > 2 * shortest_wait(host);
	bool retransmits =
		tcp->unacked && (tcp->snd_wnd || is_connecting) &&
		tcp->retransmits >= (has_long_rto ? 1 : threshold(host, failed_attempts));
	/* A connection may have been idle before it sent. */
	struct age wait = shorter_of(
		age_of_stamp(finder, min_u64(tcp->last_ack, tcp->last_received)),
		age_of_stamp(finder, retransmits ? tcp->retransmitting_for : tcp->probing_for));
	/* A local listener whose accept queue is full ignores its clients, and is judged itself. */
	bool is_ignored =
		connection->far_end &&
		address_map_get(&finder->marks, connection->far_end->net << 16 | socket->dport,
				NULL, TAG_FULL_LISTENER);

	/* A peer that misses our packets goes on sending its own, but each timeout has doubled the
	 * RTO. */
	if (retransmits && tcp->backoff >= tcp->retransmits && tcp->rto < TCP_RTO_MAX)
		wait = longer_of(
			wait,
			age_of_stamp(finder, min_u64(tcp->retransmitting_for,
						     tcp->rto - (tcp->rto >>
								 min_u64(tcp->retransmits, 16)))));
	if (!(retransmits ||
	      (socket->is_blocked_here && tcp->probes >= threshold(host, failed_attempts))) ||
	    !surely(exceeds(host, wait, unanswered_for)) || is_ignored)
		return;
	connection->waiting_for = wait.min;
	/*
	 * Each timeout clears retrans_out, and only a retransmission that leaves raises it. One
	 * that waits for ARP does not leave either, but that is the neighbour's silence.
	 */
	connection->distress =
		(retransmits && tcp->retrans_out) ||
				(connection->uplink &&
				 address_map_get(&finder->marks, connection->uplink->address,
						 &connection->next_hop, TAG_UNRESOLVED))
			? UNANSWERED
			: BLOCKED;
}

static void join(struct finder *finder, const struct connection *connection, enum group_kind kind,
		 const struct ip_address *address)
{
	struct scope *scope = finder->host->scope;
	struct connections *connections = finder->connections;
	uint64_t owner = kind == BY_NETNS ? connection->socket->net : connection->uplink->address;
	struct connection_group *group =
		(void *)address_map_get(&connections->by_key, owner, address, kind);

	if (!group && kind == BY_PEER && !connection->distress)
		return;
	if (!group) {
		group = *vec_push(scope, &connections->groups) =
			scope_new(scope, struct connection_group);
		*group = (struct connection_group){ kind, .uplink = kind == BY_NETNS
									    ? NULL
									    : connection->uplink };
		*address_map_slot(scope, &connections->by_key, owner, address, kind) = group;
	}
	*vec_push(scope, &group->all) = connection;
	group->waiting += connection->distress != NO_DISTRESS;
}

static void join_groups(struct finder *finder, struct connection *connection)
{
	/* Traffic within a namespace proves nothing of the network, so only its distress counts. */
	if (!connection->uplink && connection->far_end && !connection->distress)
		return;
	join(finder, connection, BY_NETNS, NULL);
	if (!connection->uplink)
		return;
	join(finder, connection, BY_UPLINK, NULL);
	join(finder, connection, BY_PEER, &connection->peer);
	if (connection->has_gateway)
		join(finder, connection, BY_GATEWAY, &connection->next_hop);
}

static void mark(struct finder *finder, uint64_t owner, const struct ip_address *address,
		 uint8_t tag)
{
	*address_map_slot(finder->host->scope, &finder->marks, owner, address, tag) = finder;
}

const struct connections *connections_find(const struct topology *topology)
{
	const struct host *host = topology->host;
	struct connections *connections = scope_new(host->scope, struct connections);
	struct finder finder = { host, topology, .connections = connections };

	vec_each(entry, &host->state->neighbours.all)
		if (entry->state & (NUD_INCOMPLETE | NUD_FAILED))
			mark(&finder, entry->device->address, &entry->ip, TAG_UNRESOLVED);
	vec_each(socket, &host->state->inet.all) {
		if (socket->state == SOCKET_LISTEN)
			mark(&finder, socket->net << 16 | socket->sport, NULL, TAG_LISTENER);
		if (socket->state == SOCKET_LISTEN && socket->is_full)
			mark(&finder, socket->net << 16 | socket->sport, NULL, TAG_FULL_LISTENER);
	}
	vec_each(socket, &host->state->inet.all) {
		if (!socket->is_tcp || socket->state == SOCKET_LISTEN ||
		    socket->state == SOCKET_SYN_RECV || socket->state == SOCKET_CLOSE)
			continue;

		struct connection *connection = vec_push(host->scope, &connections->all);

		*connection = (struct connection){
			socket,
			address_unmapped(socket->dst),
			.is_outgoing =
				!address_map_get(&finder.marks, socket->net << 16 | socket->sport,
						 NULL, TAG_LISTENER),
			.answered_ago = answered_ago(&finder, socket),
			.heard_ago = heard_ago(&finder, socket),
		};
		find_way(&finder, connection);
		/* What a deleted pod or address leaves behind is closed, and nobody waits for it.
		 */
		if (socket->tcp && !(socket->kind == SOCKET_ORPHAN && connection->lost_address))
			find_distress(&finder, connection);
	}
	/* Those that wait come first, as they make the groups of their peers. */
	for (int round = 0; round < 2; round++)
		vec_each(connection, &connections->all)
			if (round == !connection->distress)
				join_groups(&finder, connection);
	return connections;
}

const struct connection_group *connections_over(const struct connections *connections,
						const struct net_device *uplink)
{
	return address_map_get(&connections->by_key, uplink->address, NULL, BY_UPLINK);
}

const struct connection_group *connections_by_hop(const struct connections *connections,
						  const struct net_device *uplink,
						  const struct ip_address *hop)
{
	const void *group = address_map_get(&connections->by_key, uplink->address, hop, BY_GATEWAY);

	return group ? group : address_map_get(&connections->by_key, uplink->address, hop, BY_PEER);
}

const struct connection_group *connections_of_netns(const struct connections *connections,
						    uint64_t net)
{
	return address_map_get(&connections->by_key, net, NULL, BY_NETNS);
}

void tally_add(struct tally *tally, const struct connection_group *group, uint64_t span)
{
	if (!group)
		return;
	vec_each(entry, &group->all) {
		const struct connection *connection = *entry;

		tally->longest_wait = max_u64(tally->longest_wait, connection->waiting_for);
		tally->last_answer = min_u64(tally->last_answer, connection->answered_ago);
		if (connection->distress)
			tally->waiting++;
		else if (connection->answered_ago < span)
			tally->answered++;
		else if (connection->socket->state == SOCKET_ESTABLISHED)
			tally->idle++;
	}
}

bool netns_was_answered(const struct connections *connections, uint64_t net, uint64_t span)
{
	struct tally tally = EMPTY_TALLY;

	tally_add(&tally, connections_of_netns(connections, net), span);
	return tally.answered;
}

const char *format_connection(struct scope *scope, const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;
	const struct process *process =
		socket->holders.count ? socket->holders.items->process : NULL;

	return scope_printf(scope, "%s to %s%s", format_endpoint(&socket->src, socket->sport).text,
			    format_endpoint(&socket->dst, socket->dport).text,
			    process ? scope_printf(scope, " of %d:%s", process->pid, process->comm)
				    : "");
}
