// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways to the peers: next hops that do not resolve, and connections that get no answer. */
#include <stdio.h>

#include "evidence/parts.h"

/* One lost segment, and one lost retransmission, are everyday. */
#define FEWEST_TIMEOUTS 2
#define SILENT_STALLS 3
/* Every path takes a packet of this size. */
#define SMALL_SEGMENT 1200
/* A new entry starts as if it had answered twice the default base_reachable_time ago. */
#define HEAD_START (60 * NS_PER_SEC)
#define RESOLVED (NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PERMANENT)

struct finder {
	struct evidence *evidence;
	/* By the id of an address: the device that has it, or NULL if several do. */
	struct intern_table addresses;
	VEC(const struct net_device *) owners;
	/* By the id of a device and a gateway. */
	struct intern_table keys;
	VEC(struct subject) paths;
	struct map full_ports;
	/* For each device and IP version: its gateway if it has just one. */
	struct sole_gateway {
		const struct ip_address *address;
		bool several;
	} * gateways;
};

static uint32_t address_id(const struct finder *finder, struct ip_address address)
{
	address = address_unmapped(address);
	return intern_find(&finder->addresses, say_address(&address).text,
			   strlen(say_address(&address).text));
}

static const struct net_device *owner_of(const struct finder *finder, struct ip_address address)
{
	uint32_t id = address_id(finder, address);

	return vec_get(&finder->owners, id);
}

static void index_addresses(struct finder *finder)
{
	struct scope *scope = finder->evidence->scope;

	vec_each(device, &finder->evidence->snapshot->devices->all)
		vec_each(address, &device->link.addresses) {
			struct address_text text = say_address(&address->ip);
			uint32_t id =
				intern(scope, &finder->addresses, text.text, strlen(text.text));
			bool is_new = id >= finder->owners.count;

			*vec_reach(scope, &finder->owners, id) = is_new ? device : NULL;
		}
}

static bool is_connected(const struct inet_socket *socket)
{
	return socket->tcp && socket->state != SOCKET_LISTEN && socket->state != SOCKET_SYN_SENT &&
	       socket->state != SOCKET_SYN_RECV && socket->state != SOCKET_CLOSE;
}

static uint64_t unheard_for(const struct evidence *evidence, const struct tcp_details *tcp)
{
	return age_before_panic(evidence, min_u64(tcp->last_ack, tcp->last_received));
}

/* NO_TIME unless it retransmits unanswered. A connection may have been idle before it sent. */
static uint64_t silence_of(const struct evidence *evidence, const struct tcp_details *tcp)
{
	uint64_t silence = min_u64(unheard_for(evidence, tcp),
				   age_before_panic(evidence, tcp->retransmitting_for));

	return tcp->unacked && tcp->snd_wnd && tcp->retransmits >= FEWEST_TIMEOUTS &&
			       at_least(silence, SILENT_STALLS * evidence->thresholds.stall)
		       ? silence
		       : NO_TIME;
}

/* TCP drops its cached route after a few timeouts, and the source address is what is left. */
static const struct net_device *device_of(const struct finder *finder,
					  const struct inet_socket *socket)
{
	const struct net_device *device =
		socket->device ? socket->device : owner_of(finder, socket->src);

	return device && (socket->device || device->net == socket->net) ? device : NULL;
}

static size_t slot_of(const struct finder *finder, const struct net_device *device, uint8_t version)
{
	return 2 * (size_t)(device - finder->evidence->snapshot->devices->all.items) +
	       (version == 6);
}

static void index_gateways(struct finder *finder)
{
	const struct snapshot *snapshot = finder->evidence->snapshot;

	finder->gateways = scope_array(finder->evidence->scope, 2 * snapshot->devices->all.count,
				       struct sole_gateway);
	vec_each(hop, &snapshot->routes.gateways) {
		if (!hop->device)
			continue;

		struct sole_gateway *sole =
			&finder->gateways[slot_of(finder, hop->device, hop->gateway.version)];

		sole->several |= sole->address && !same_address(sole->address, &hop->gateway);
		sole->address = &hop->gateway;
	}
}

static bool is_on_link(const struct net_device *device, const struct ip_address *peer)
{
	vec_each(own, &device->link.addresses) {
		size_t whole = min_u64(own->prefix / 8, sizeof(peer->bytes) - 1);

		if (own->ip.version == peer->version &&
		    !memcmp(own->ip.bytes, peer->bytes, whole) &&
		    !((own->ip.bytes[whole] ^ peer->bytes[whole]) >> (8 - own->prefix % 8)))
			return true;
	}
	return false;
}

static const struct ip_address *gateway_of(const struct finder *finder,
					   const struct net_device *device,
					   const struct inet_socket *socket)
{
	struct ip_address peer = address_unmapped(socket->dst);

	if (socket->device || !device)
		return socket->has_gateway ? &socket->next_hop : NULL;

	const struct sole_gateway *sole = &finder->gateways[slot_of(finder, device, peer.version)];

	return sole->several || is_on_link(device, &peer) ? NULL : sole->address;
}

static struct path *path_of(struct finder *finder, const struct net_device *device,
			    const struct ip_address *gateway, bool may_add)
{
	struct scope *scope = finder->evidence->scope;
	char key[96];
	size_t length =
		(size_t)snprintf(key, sizeof(key), "%" PRIx64 " %s", device ? device->address : 0,
				 gateway ? say_address(gateway).text : "");
	uint32_t id = may_add ? intern(scope, &finder->keys, key, length)
			      : intern_find(&finder->keys, key, length);

	if (id > finder->paths.count) {
		struct path *path = scope_new(scope, struct path);

		*path = (struct path){ .gateway = gateway, .least_silence = NO_TIME };
		*vec_push(scope, &finder->paths) =
			(struct subject){ ON_PATH, evidence_of(finder->evidence, device),
					  .path = path };
	}
	return id ? (struct path *)finder->paths.items[id - 1].path : NULL;
}

static void count_silent(const struct evidence *evidence, struct path *path,
			 const struct inet_socket *socket)
{
	const struct tcp_details *tcp = socket->tcp;
	uint64_t silence = silence_of(evidence, tcp);

	path->silent++;
	path->least_silence = min_u64(path->least_silence, silence);
	path->on_large_segments += tcp->mss > SMALL_SEGMENT && socket->send_q > SMALL_SEGMENT;
	if (!path->oldest || silence > silence_of(evidence, path->oldest->tcp))
		path->oldest = socket;
}

/*
 * A healthy connection seldom has data in flight at any one moment, so all that were heard from
 * while the others were silent count against those.
 */
static void count_rest(const struct evidence *evidence, struct path *path,
		       const struct inet_socket *socket)
{
	if (!path)
		return;
	if (silence_of(evidence, socket->tcp) != NO_TIME)
		path->to_one_peer += same_address(&socket->dst, &path->oldest->dst);
	else if (unheard_for(evidence, socket->tcp) < path->least_silence)
		path->answering++;
	else
		path->idle++;
}

/* A listener of this machine whose accept queue is full ignores its clients, and is judged itself.
 */
static bool counts(const struct finder *finder, const struct inet_socket *socket)
{
	return is_connected(socket) && !socket->is_blocked_here &&
	       !(map_get(&finder->full_ports, socket->dport) && address_id(finder, socket->dst));
}

static void take_connections(struct finder *finder)
{
	struct evidence *evidence = finder->evidence;

	vec_each(socket, &evidence->snapshot->inet.all)
		if (socket->state == SOCKET_LISTEN && socket->is_full)
			map_mark(evidence->scope, &finder->full_ports, socket->sport);
	vec_each(socket, &evidence->snapshot->inet.all) {
		if (!counts(finder, socket) || silence_of(evidence, socket->tcp) == NO_TIME)
			continue;

		const struct net_device *device = device_of(finder, socket);
		const struct ip_address *gateway = gateway_of(finder, device, socket);

		count_silent(evidence, path_of(finder, device, NULL, true), socket);
		if (gateway)
			count_silent(evidence, path_of(finder, device, gateway, true), socket);
	}
	vec_each(socket, &evidence->snapshot->inet.all) {
		if (!finder->paths.count || !counts(finder, socket))
			continue;

		const struct net_device *device = device_of(finder, socket);
		const struct ip_address *gateway = gateway_of(finder, device, socket);

		count_rest(evidence, path_of(finder, device, NULL, false), socket);
		if (gateway)
			count_rest(evidence, path_of(finder, device, gateway, false), socket);
	}
	vec_each(subject, &finder->paths) {
		struct path *path = (struct path *)subject->path;
		struct episode *episode = scope_new(evidence->scope, struct episode);

		*episode = episode_of_age(evidence, silence_of(evidence, path->oldest->tcp));
		episode->sources = SOURCE(FROM_STATE);
		path->far_end = owner_of(finder, path->oldest->dst);
		subject->episode = episode;
		*vec_push(evidence->scope, &evidence->subjects) = *subject;
	}
}

static bool is_on_wire(const struct net_device *device)
{
	const struct net_device *stack[64] = { device };
	size_t count = 1;

	for (size_t i = 0; i < count; i++) {
		if (stack[i]->bus_address)
			return true;
		vec_each(lower, &stack[i]->lowers)
			if (count < COUNT_OF(stack) && !(*lower)->peer)
				stack[count++] = *lower;
	}
	return false;
}

struct resolved {
	uint64_t all, gateways, rest;
};

static void take_neighbours(struct finder *finder)
{
	struct evidence *evidence = finder->evidence;
	const struct snapshot *snapshot = evidence->snapshot;
	struct resolved *resolved =
		scope_array(evidence->scope, 2 * snapshot->devices->all.count, struct resolved);

	vec_each(entry, &snapshot->neighbours.all) {
		struct resolved *link =
			&resolved[slot_of(finder, entry->device, entry->ip.version)];

		link->all += (entry->state & RESOLVED) != 0;
		link->gateways += (entry->state & RESOLVED) && entry->is_default_gateway;
		link->rest += (entry->state & (NUD_INCOMPLETE | NUD_FAILED)) != 0;
	}
	vec_each(entry, &snapshot->neighbours.all) {
		if (!(entry->state & (NUD_INCOMPLETE | NUD_FAILED | NUD_PROBE)))
			continue;

		struct neighbour_evidence *neighbour =
			scope_new(evidence->scope, struct neighbour_evidence);
		const struct resolved *link =
			&resolved[slot_of(finder, entry->device, entry->ip.version)];
		uint64_t life = elapsed(HEAD_START, entry->confirmed_age);

		*neighbour = (struct neighbour_evidence){
			.state = entry,
			.others_resolved = link->all,
			.gateways_resolved = link->gateways,
			.unresolved = link->rest,
			.unanswered_for = age_before_panic(evidence, entry->updated_age),
			.unconfirmed_for = life,
			/* Only a failure leads back to INCOMPLETE from any other state. */
			.failed_before = entry->state == NUD_FAILED ||
					 (entry->state == NUD_INCOMPLETE &&
					  (entry->confirmed_age < HEAD_START ||
					   is_long(evidence, elapsed(entry->updated_age, life)))),
			.is_on_wire = is_on_wire(entry->device),
			.far_end = owner_of(finder, entry->ip),
		};
		*vec_push(evidence->scope, &evidence->subjects) =
			(struct subject){ ON_NEIGHBOUR, evidence_of(evidence, entry->device),
					  .neighbour = neighbour };
	}
	scope_free(evidence->scope, resolved);
}

/* Their peers never saw the data, so these say nothing of any path. */
static void take_blocked(struct evidence *evidence)
{
	uint64_t count = 0;

	vec_each(socket, &evidence->snapshot->inet.all)
		count += socket->is_blocked_here && socket->tcp->probes >= FEWEST_TIMEOUTS;
	if (count)
		lines_add(evidence->scope, &evidence->gaps,
			  "%" PRIu64 " TCP connection%s unanswered, as sends fail on this host; "
			  "look at its routes and firewall",
			  count, count == 1 ? " is" : "s are");
}

void paths_collect(struct evidence *evidence)
{
	struct finder finder = { .evidence = evidence };

	index_addresses(&finder);
	index_gateways(&finder);
	take_neighbours(&finder);
	take_connections(&finder);
	take_blocked(evidence);
}
