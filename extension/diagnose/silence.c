// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/silence.h"

#include <netinet/in.h>

#include <linux/netfilter/nf_conntrack_common.h>

#include "diagnose/quiet_flows.h"
#include "netdev/socket_options.h"
#include "path/follow.h"

/* A connection has a pace once it has had this many segments. */
#define MIN_SEGMENTS 10
/* A pause is no part of that pace if it is this many times the mean one. */
#define PAUSES_MISSED 10
#define MAX_SERVERS_FOLLOWED 16
/* An answer that was under way may come this long after the change that stops the rest. */
#define ANSWER_TAKES (100 * NS_PER_MS)

/* A socket has no date of birth, but is no older than its process, unless it was handed over. */
static bool has_lost_its_pace(const struct host *host, const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;
	uint64_t segments = socket->tcp ? socket->tcp->segs_in.value : 0;

	if (socket->state != SOCKET_ESTABLISHED || socket->recv_q || segments < MIN_SEGMENTS ||
	    !socket->holders.count || connection->far_end)
		return false;

	uint64_t age = task_age(host->reader, socket->holders.items->process->threads.items);

	return age != NO_TIME && age > connection->heard_ago &&
	       (age - connection->heard_ago) / segments < connection->heard_ago / PAUSES_MISSED;
}

static void find_silence(const struct context *context, const struct net_device *device,
			 struct way_silence *silence)
{
	const struct host *host = context->host;
	struct device_list stack = device_and_uppers(context->scope, device);

	silence->heard_ago = UNBOUNDED;
	vec_each(connection, &context->connections->all) {
		const struct net_device *uplink = connection->uplink;

		if (!uplink || !(device_list_has(&stack, uplink) ||
				 (uplink->net == device->net && topology_is_tunnel(uplink))))
			continue;
		*vec_push(context->scope, &silence->all) = connection;
		silence->heard_ago = min_u64(silence->heard_ago, connection->heard_ago);
	}
	if (silence->heard_ago < shortest_wait(host) || silence->heard_ago == UNBOUNDED)
		return;
	vec_each(entry, &silence->all) {
		const struct connection *connection = *entry;
		uint64_t latest = silence->heard_ago + host->thresholds.stall;

		if (connection->distress && connection->waiting_for <= latest) {
			*vec_push(context->scope, &silence->waiting) = connection;
			silence->missed_for = max_u64(silence->missed_for, connection->waiting_for);
		} else if (connection->heard_ago <= latest && has_lost_its_pace(host, connection)) {
			silence->missed_for = max_u64(silence->missed_for, silence->heard_ago);
		}
	}
}

const struct way_silence *silence_over(struct context *context, const struct net_device *device)
{
	struct way_silence *silence = map_get(&context->silences, device->address);

	if (!silence) {
		silence = scope_new(context->scope, struct way_silence);
		find_silence(context, device, silence);
		map_put(context->scope, &context->silences, device->address, silence);
	}
	return silence;
}

bool was_answered_over(const struct context *context, const struct net_device *device)
{
	struct device_list stack = device_and_uppers(context->scope, device);
	struct tally tally = EMPTY_TALLY;

	vec_each(each, &stack)
		tally_add(&tally, connections_over(context->connections, *each),
			  context->host->thresholds.stall);
	scope_free(context->scope, stack.items);
	return tally.answered;
}

bool silence_followed(const struct host *host, const struct way_silence *silence, uint64_t age)
{
	return silence->missed_for && age != NO_TIME && age <= silence->heard_ago + ANSWER_TAKES &&
	       silence->missed_for <= age + host->thresholds.stall;
}

const struct connection *unanswered_after(const struct host *host,
					  const struct way_silence *silence, uint64_t age)
{
	const struct connection *first = NULL;

	if (silence_followed(host, silence, age) && silence->waiting.count)
		return silence->waiting.items[0];
	if (age == NO_TIME)
		return NULL;
	/* Peers that miss only this host's packets are still heard, as they repeat their own. */
	vec_each(entry, &silence->all) {
		const struct connection *connection = *entry;

		if (connection->answered_ago < elapsed(ANSWER_TAKES, age))
			return NULL;
		if (connection->distress && connection->socket->state != SOCKET_SYN_SENT &&
		    connection->waiting_for <= age + ANSWER_TAKES &&
		    age <= connection->waiting_for + shortest_wait(host))
			first = connection;
	}
	return first;
}

struct answer on_sudden_silence(struct context *context, const struct connection_group *group)
{
	const struct host *host = context->host;
	uint64_t silence = UNBOUNDED;
	size_t together = 0;

	vec_each(connection, &group->all)
		silence = min_u64(silence, (*connection)->heard_ago);
	if (silence < shortest_wait(host) || silence > host->thresholds.recent ||
	    surely(host->state->dump.was_paused))
		return ok("its peers were heard a moment ago, or long ago");
	vec_each(connection, &group->all)
		together += (*connection)->heard_ago <= silence + host->thresholds.stall &&
			    has_lost_its_pace(host, *connection);
	if (together < 2)
		return ok("no busy connections fell silent together");

	struct answer doubt = suspect(
		context,
		"%zu busy TCP connections fell silent together %s ago, and no peer has been "
		"heard since; the way to this host may be cut, or its peers may have paused",
		together, format_duration(silence).text);

	doubt.finding->episode = episode_of_age(host, exact_age(silence));
	return doubt;
}

/* The flows of one namespace's table to one port of one server. */
struct server {
	const struct conntrack_entry *latest_unreplied;
	uint64_t replied_ago, oldest_unreplied;
	size_t unreplied;
};

static struct server *server_of(struct context *context, struct address_map *servers,
				const struct conntrack_entry *entry)
{
	const void **slot =
		address_map_slot(context->scope, servers, entry->net << 16 | entry->reply.sport,
				 &entry->reply.src, entry->original.protocol);

	if (!*slot) {
		struct server *server = scope_new(context->scope, struct server);

		server->replied_ago = UNBOUNDED;
		*slot = server;
	}
	return (void *)*slot;
}

static struct answer on_server(struct context *context, const struct server *server,
			       uint64_t any_replied_ago)
{
	const struct conntrack_entry *entry = server->latest_unreplied;
	const struct path *path =
		path_follow(&context->flows->paths, query_of_entry(context->flows, entry));
	uint64_t span = elapsed(context->host->thresholds.stall, server->oldest_unreplied);

	if (path->stop || !path->leaves_by)
		return ok("it is not known to leave this host");

	struct finding *finding =
		report(context, "%zu %s flows to %s unanswered", server->unreplied,
		       format_protocol(entry->original.protocol).text,
		       format_endpoint(&entry->reply.src, entry->reply.sport).text);

	finding->at = at_device(path->leaves_by);
	finding->episode = episode_of_age(context->host, exact_age(server->oldest_unreplied));
	finding->peer = entry->reply.src;
	finding->stops =
		any_replied_ago < span || netns_was_answered(context->connections, entry->net, span)
			? STOPS_PEERS
			: STOPS_DEVICE;
	finding->key =
		finding->stops == STOPS_PEERS ? compose(context, "%p", (const void *)server) : NULL;
	cite(context, finding, FROM_STATE,
	     "conntrack saw a flow to it answered %s ago, and none of those that began since",
	     format_duration(server->replied_ago).text);
	cite_path(context, finding, path);
	leave_open(context, finding, "dead-peer",
		   "the peer is down, or a firewall drops the packets");
	if (finding->stops == STOPS_DEVICE)
		leave_open(context, finding, "rx-stalled", "this host's NIC has stopped receiving");
	suggest_why(context, finding, &path->query);
	finding->next_step = "capture at the peer or the switch, to see which direction is lost";
	return fault(finding, CONFIDENCE_MEDIUM, "only conntrack's entries show it");
}

/* Of a TCP flow from this machine the socket says more, and a sender may want no answer at all. */
static bool counts(const struct context *context, const struct conntrack_entry *entry)
{
	return entry->idle_for != NO_TIME && !address_is_multicast(&entry->reply.src) &&
	       !topology_owner(context->topology, entry->net, &entry->reply.src) &&
	       (entry->original.protocol == IPPROTO_UDP ||
		(entry->original.protocol == IPPROTO_TCP &&
		 !topology_owner(context->topology, 0, &entry->original.src)));
}

void judge_unreplied(struct context *context)
{
	const struct conntrack *conntrack = context->flows->conntrack;
	uint64_t any_replied_ago = UNBOUNDED;
	struct address_map servers = { 0 };
	size_t followed = 0;

	/* The part that was not read may have the answers. */
	if (!conntrack->is_whole)
		return;
	vec_each(entry, &conntrack->all) {
		if (!((*entry)->status & IPS_SEEN_REPLY) || !counts(context, *entry))
			continue;

		struct server *server = server_of(context, &servers, *entry);

		server->replied_ago = min_u64(server->replied_ago, (*entry)->idle_for);
		any_replied_ago = min_u64(any_replied_ago, (*entry)->idle_for);
	}
	vec_each(entry, &conntrack->all) {
		if (((*entry)->status & IPS_SEEN_REPLY) || !counts(context, *entry))
			continue;

		struct server *server = server_of(context, &servers, *entry);

		if ((*entry)->idle_for > server->replied_ago)
			continue;
		server->unreplied++;
		server->oldest_unreplied = max_u64(server->oldest_unreplied, (*entry)->idle_for);
		if (!server->latest_unreplied ||
		    (*entry)->idle_for < server->latest_unreplied->idle_for)
			server->latest_unreplied = *entry;
	}
	vec_each(value, &servers.values) {
		const struct server *server = *value;

		if (server && server->replied_ago != UNBOUNDED && server->unreplied > 2 &&
		    server->oldest_unreplied >= shortest_wait(context->host) &&
		    followed++ < MAX_SERVERS_FOLLOWED)
			JUDGE(context,
			      at_object(NULL, server->latest_unreplied->net, "unanswered flows"),
			      on_server(context, server, any_replied_ago));
	}
}

static bool has_traffic_without_mark(const struct context *context)
{
	vec_each(socket, &context->state->inet.all) {
		struct ip_address local = address_unmapped(socket->src);

		if ((!socket->is_tcp || socket->state == SOCKET_LISTEN) &&
		    !address_is_loopback(&local))
			return true;
	}
	vec_each(device, &context->state->devices->all)
		if (device->link.tap_queues.count)
			return true;
	return packets_forwarded(context->host, 4) || packets_forwarded(context->host, 6);
}

void list_traffic_without_mark(struct context *context)
{
	if (has_traffic_without_mark(context))
		list_unchecked(context, at_object(NULL, 0, "traffic that is lost elsewhere"),
			       "traffic that is lost elsewhere",
			       "clients that never reach this host leave no mark in it, and nor do "
			       "datagrams or forwarded packets that get no answer");
}
