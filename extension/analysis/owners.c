// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/owners.h"

#include <netinet/in.h>
#include <stdio.h>

static const struct owner *remember(struct owners *owners, uint64_t key, struct holders holders,
				    const char *known_by)
{
	struct scope *scope = owners->snapshot->target->scope;
	struct owner *owner = map_get(&owners->by_socket, key);

	if (!owner && holders.count) {
		const struct process *process = holders.items[0].process;

		owner = scope_new(scope, struct owner);
		*owner = (struct owner){ process->pid, process->comm, known_by, holders };
		map_put(scope, &owners->by_socket, key, owner);
	}
	return owner;
}

const struct owner *owner_of_socket(struct owners *owners, uint64_t sock)
{
	uint64_t socket = skb_sender_socket(owners->snapshot->target, sock);

	return socket ? remember(owners, socket, files_holders(owners->snapshot, socket), "socket")
		      : NULL;
}

/* Interned by its bytes. An address or port that the socket leaves open is zeros. */
struct port_key {
	uint64_t net;
	uint8_t source[16], destination[16];
	uint16_t source_port, destination_port;
	uint32_t is_tcp;
};

static void list_ports(struct owners *owners)
{
	struct scope *scope = owners->snapshot->target->scope;

	owners->ports_listed = true;
	sockets_read(owners->snapshot);
	links_read(owners->snapshot);
	vec_each(socket, &owners->snapshot->inet.all) {
		struct port_key key = { socket->net, .source_port = socket->sport,
					.destination_port = socket->dport,
					.is_tcp = socket->is_tcp };
		size_t before = owners->ports.by_id.count;

		memcpy(key.source, address_unmapped(socket->src).bytes, sizeof(key.source));
		memcpy(key.destination, address_unmapped(socket->dst).bytes,
		       sizeof(key.destination));

		uint32_t id = intern(scope, &owners->ports, &key, sizeof(key));

		/* Sockets that share a port cannot be told apart. */
		*vec_reach(scope, &owners->port_users, id) = id > before ? socket : NULL;
	}
}

/* A macvlan's packets pass through its lower device, in another namespace, as if sent there. */
static bool is_local_source(struct owners *owners, uint64_t net, const struct flow *flow)
{
	struct scope *scope = owners->snapshot->target->scope;
	struct port_key key = { .net = net };

	if (!owners->addresses.by_id.count) {
		vec_each(device, &owners->snapshot->devices->all)
			vec_each(address, &device->link.addresses) {
				struct port_key local = { .net = device->net };

				memcpy(local.source, address->ip.bytes, sizeof(local.source));
				intern(scope, &owners->addresses, &local, sizeof(local));
			}
	}
	memcpy(key.source, flow->source, sizeof(key.source));
	return intern_find(&owners->addresses, &key, sizeof(key));
}

static const struct owner *owner_by_port(struct owners *owners, uint64_t net,
					 const struct flow *flow)
{
	struct port_key key = { net, .source_port = flow->source_port,
				.destination_port = flow->destination_port,
				.is_tcp = flow->protocol == IPPROTO_TCP };

	if (!owners->ports_listed)
		list_ports(owners);
	memcpy(key.source, flow->source, sizeof(key.source));
	memcpy(key.destination, flow->destination, sizeof(key.destination));

	uint32_t id = intern_find(&owners->ports, &key, sizeof(key));

	if (!id && !key.is_tcp) {
		key.destination_port = 0;
		memset(key.destination, 0, sizeof(key.destination));
		id = intern_find(&owners->ports, &key, sizeof(key));
		memset(key.source, 0, sizeof(key.source));
		if (!id && is_local_source(owners, net, flow))
			id = intern_find(&owners->ports, &key, sizeof(key));
	}

	const struct inet_socket *socket = id ? owners->port_users.items[id] : NULL;

	return socket ? remember(owners, socket->address, socket->holders, "port") : NULL;
}

const struct owner *owner_of_sent(struct owners *owners, const struct net_device *device,
				  const struct frame *frame)
{
	const struct headers *headers = &frame->headers;
	const struct flow *flow = &headers->flow;

	if (frame->skb.sk)
		return owner_of_socket(owners, frame->skb.sk);
	/* What came in by a device was only forwarded, and a tunnel makes its source port up. */
	if (!device || frame->skb.ifindex || !flow->has_ports || headers_are_tunnel(headers) ||
	    (flow->protocol != IPPROTO_TCP && flow->protocol != IPPROTO_UDP))
		return NULL;
	return owner_by_port(owners, device->net, flow);
}

const struct owner *owner_from_trace(struct owners *owners, struct trace *trace, int32_t pid)
{
	struct scope *scope = owners->snapshot->target->scope;
	struct owner *owner = map_get(&owners->by_pid, (uint32_t)pid);

	if (!owner) {
		owner = scope_new(scope, struct owner);
		*owner = owner_in_trace(trace, pid);
		map_put(scope, &owners->by_pid, (uint32_t)pid, owner);
	}
	return owner;
}

bool owner_has_pid(const struct owner *owner, uint64_t pid)
{
	if (!owner)
		return false;
	vec_each(holder, &owner->holders) {
		if ((uint64_t)holder->process->pid == pid)
			return true;
		vec_each(thread, &holder->process->threads)
			if ((uint64_t)thread->pid == pid)
				return true;
	}
	return (uint64_t)owner->pid == pid;
}

struct owner_text format_owner(const struct owner *owner)
{
	struct owner_text result = { "process unknown" };

	if (owner)
		snprintf(result.text, sizeof(result.text), "%d:%s", owner->pid,
			 owner->comm ? owner->comm : "?");
	return result;
}
