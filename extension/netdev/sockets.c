// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>

#include "netdev/parts.h"
#include "netdev/tcp.h"

#define TCP_NEW_SYN_RECV 12
#define SOCK_DEAD 1
#define TCP_TIMEWAIT_SECONDS 60
#define RTF_GATEWAY 2

/* What a dst_entry says, which many sockets share. */
struct cached_route {
	const struct net_device *device;
	struct ip_address gateway;
};

struct socket_search {
	struct snapshot *snapshot;
	struct tcp_reader tcp;
	bool is_tcp;
	struct map routes, tables;
};

static struct ip_address gateway_of(struct target *target, uint64_t dst)
{
	struct object entry = object_at(target, NULL, "dst_entry", dst);

	if (object_read(entry, "ops.family").value == FAMILY_IPV6) {
		struct object route = object_at(target, NULL, "rt6_info", dst);

		return object_read(route, "rt6i_flags").value & RTF_GATEWAY
			       ? address_read(target, object_get(route, "rt6i_gateway").address, 6)
			       : (struct ip_address){ 0 };
	}

	struct object route = object_at(target, NULL, "rtable", dst);

	if (!object_read(route, "rt_uses_gateway").value)
		return (struct ip_address){ 0 };
	return address_read(target, object_pick(route, "rt_gw4 rt_gateway").address,
			    object_read(route, "rt_gw_family").value == FAMILY_IPV6 ? 6 : 4);
}

static void read_route(struct socket_search *search, struct inet_socket *socket)
{
	struct target *target = search->snapshot->target;
	uint64_t dst = field_pointer(target, socket->address, SOCK_DST);
	struct cached_route *route = map_get(&search->routes, dst);

	if (!dst)
		return;
	if (!route) {
		route = scope_new(target->scope, struct cached_route);
		route->device = map_get(
			&search->snapshot->devices->by_address,
			object_read(object_at(target, NULL, "dst_entry", dst), "dev").value);
		route->gateway = gateway_of(target, dst);
		map_put(target->scope, &search->routes, dst, route);
	}
	socket->device = route->device;
	socket->has_gateway = route->gateway.version;
	socket->next_hop = socket->has_gateway ? route->gateway : address_unmapped(socket->dst);
}

/* 0 if the queue is empty. */
static uint64_t first_skb(struct target *target, uint64_t head)
{
	uint64_t first = target_word(target, head).value;

	return first == head ? 0 : first;
}

/* UDP's reader moves the whole receive queue to one of its own, and takes from that. */
static uint64_t oldest_packet(struct target *target, const struct inet_socket *socket)
{
	uint64_t moved = socket->is_tcp ? 0
					: first_skb(target, field_address(target, socket->address,
									  UDP_READER_QUEUE));

	return moved ? moved
		     : first_skb(target, field_address(target, socket->address, SOCK_QUEUE));
}

static uint32_t bytes(struct target *target, uint64_t sock, enum field field)
{
	int32_t value = (int32_t)field_read(target, sock, field).value;

	return value > 0 ? (uint32_t)value : 0;
}

static void read_udp(struct target *target, struct inet_socket *socket)
{
	uint64_t sock = socket->address;
	uint32_t deficit = bytes(target, sock, UDP_DEFICIT),
		 sending = bytes(target, sock, SOCK_WMEM);
	uint64_t next_size = field_read(target, oldest_packet(target, socket), SKB_TRUESIZE).value;

	socket->recv_q = socket->rmem > deficit ? socket->rmem - deficit : 0;
	/* sk_wmem_alloc counts from 1. */
	socket->send_q = sending ? sending - 1 : 0;
	/* Full means no room for another packet like the first in the queue. */
	socket->is_full = socket->recv_q && socket->rmem + next_size >= socket->rcvbuf;
}

static void read_owners(struct snapshot *snapshot, struct inet_socket *socket)
{
	struct target *target = snapshot->target;
	uint64_t owner = field_pointer(target, socket->address, SOCK_SOCKET);

	socket->holders = files_holders(snapshot, owner);
	if (!owner)
		socket->kind = field_read(target, socket->address, SOCK_FLAGS).value & SOCK_DEAD
				       ? SOCKET_ORPHAN
				       : SOCKET_UNACCEPTED;
	else if (!socket->holders.count && known_zero(field_read(target, owner, SOCKET_FILE)))
		socket->kind = SOCKET_KERNEL;
}

static bool read_whole_sock(struct socket_search *search, struct inet_socket *socket)
{
	struct target *target = search->snapshot->target;
	uint64_t sock = socket->address;

	socket->rmem = bytes(target, sock, SOCK_RMEM);
	socket->rcvbuf = bytes(target, sock, SOCK_RCVBUF);
	socket->sndbuf = bytes(target, sock, SOCK_SNDBUF);
	socket->memory = socket->rmem + bytes(target, sock, SOCK_WMEM_QUEUED) +
			 bytes(target, sock, SOCK_FORWARD_ALLOC);
	socket->drops = drop_count(target, field_pointer(target, sock, SOCK_SPLIT_DROPS),
				   field_read(target, sock, SOCK_DROPS));
	socket->memcg = field_pointer(target, sock, SOCK_MEMCG);
	read_owners(search->snapshot, socket);
	read_route(search, socket);
	if (!socket->is_tcp)
		read_udp(target, socket);
	return socket->rcvbuf && (!socket->is_tcp || tcp_read(&search->tcp, socket));
}

static void read_endpoints(struct target *target, struct inet_socket *socket, uint8_t version)
{
	uint64_t sock = socket->address;
	uint16_t dport = 0;

	socket->src = address_read(
		target, field_address(target, sock, version == 4 ? SOCK_ADDRESS : SOCK_ADDRESS6),
		version);
	socket->dst = address_read(
		target,
		field_address(target, sock, version == 4 ? SOCK_PEER_ADDRESS : SOCK_PEER_ADDRESS6),
		version);
	target_read(target, field_address(target, sock, SOCK_PEER_PORT), &dport, sizeof(dport));
	socket->sport = (uint16_t)field_read(target, sock, SOCK_PORT).value;
	socket->dport = ntohs(dport);
}

static void read_time_wait(const struct snapshot *snapshot, struct inet_socket *socket)
{
	struct target *target = snapshot->target;
	struct maybe expires = field_read(target, socket->address, TIMEWAIT_EXPIRES);

	socket->has_timestamps =
		!known_zero(field_read(target, socket->address, TIMEWAIT_RECENT_STAMP));
	if (expires.value)
		socket->closed_for = clock_age(
			snapshot, known(expires.value - TCP_TIMEWAIT_SECONDS * snapshot->hz.value));
}

static bool add_socket(void *context, uint64_t sock)
{
	struct socket_search *search = context;
	struct snapshot *snapshot = search->snapshot;
	struct target *target = snapshot->target;
	uint64_t family = field_read(target, sock, SOCK_FAMILY).value;
	uint64_t state = field_read(target, sock, SOCK_STATE).value;
	struct inet_socket socket = { .address = sock,
				      .is_tcp = search->is_tcp,
				      .closed_for = NO_TIME };

	if (state == SOCKET_TIME_WAIT) {
		socket.kind = SOCKET_WAITING;
		state = field_read(target, sock, TIMEWAIT_STATE).value;
	} else if (state == TCP_NEW_SYN_RECV) {
		socket.kind = SOCKET_REQUEST;
		state = SOCKET_SYN_RECV;
	}
	if ((family != FAMILY_IPV4 && family != FAMILY_IPV6) || !state ||
	    state >= SOCKET_STATE_COUNT)
		return false;
	socket.state = state;
	/* A kernel without namespaces has no such member. */
	socket.net = field_exists(target, SOCK_NET) ? field_pointer(target, sock, SOCK_NET) : 0;
	socket.net = socket.net ? socket.net : snapshot->devices->host_net;
	socket.netns = field_read(target, socket.net, NET_INODE);
	read_endpoints(target, &socket, family == FAMILY_IPV4 ? 4 : 6);
	if (socket.state == SOCKET_TIME_WAIT)
		read_time_wait(snapshot, &socket);
	if (socket.kind == SOCKET_OPEN && !read_whole_sock(search, &socket))
		table_is_damaged(target, &snapshot->inet.table, "the socket", sock);
	else
		*vec_push(target->scope, &snapshot->inet.all) = socket;
	return true;
}

/* `heads` is the array of buckets, or points to it. Most namespaces share the host's tables. */
static void walk_table(struct socket_search *search, struct object heads, const char *head,
		       struct maybe count)
{
	struct target *target = search->snapshot->target;
	struct table *table = &search->snapshot->inet.table;
	struct object bucket = object_element(heads, 0), first = object_pick(bucket, head);

	if (!first.type) {
		table_lacks_types(target, table, NULL);
		return;
	}

	struct buckets buckets = { first.address, count.value, bucket.type->shape.size,
				   .link = field_member(target, SOCK_NODE)->offset,
				   .nulls = same_text(head, "chain") };

	if (map_mark(target->scope, &search->tables, bucket.address) &&
	    !buckets_walk(target, buckets, add_socket, search))
		table_is_damaged(target, table,
				 search->is_tcp ? "the table of TCP sockets"
						: "the table of UDP sockets",
				 bucket.address);
}

static struct maybe count_by_mask(struct object table, const char *name)
{
	struct maybe mask = object_read(table, name);

	return mask.value && !(mask.value & (mask.value + 1)) ? known(mask.value + 1) : UNKNOWN;
}

static void walk_tcp(struct socket_search *search, uint64_t address)
{
	struct object hashinfo =
		object_at(search->snapshot->target, NULL, "inet_hashinfo", address);
	struct object listeners = object_get(hashinfo, "listening_hash");

	search->is_tcp = true;
	/* While a kernel has both tables of listeners, lhash2 links them by another member. */
	if (listeners.type)
		walk_table(search, listeners, "nulls_head head", known(object_count(listeners)));
	else
		walk_table(search, object_get(hashinfo, "lhash2"), "nulls_head",
			   count_by_mask(hashinfo, "lhash2_mask"));
	walk_table(search, object_get(hashinfo, "ehash"), "chain",
		   count_by_mask(hashinfo, "ehash_mask"));
}

static void walk_udp(struct socket_search *search, uint64_t address)
{
	struct object table = object_at(search->snapshot->target, NULL, "udp_table", address);

	search->is_tcp = false;
	walk_table(search, object_get(table, "hash"), "head", count_by_mask(table, "mask"));
}

static void walk_tables(struct socket_search *search)
{
	struct target *target = search->snapshot->target;
	uint64_t tcp = target_symbol(target, "tcp_hashinfo").value;
	uint64_t udp = target_symbol(target, "udp_table").value;

	walk_tcp(search, tcp);
	walk_udp(search, udp);
	vec_each(address, &search->snapshot->devices->namespaces) {
		struct object net = object_at(target, NULL, "net", *address);
		uint64_t own_tcp = object_read(net, "ipv4.tcp_death_row.hashinfo").value;
		uint64_t own_udp = object_read(net, "ipv4.udp_table").value;

		if (own_tcp && own_tcp != tcp)
			walk_tcp(search, own_tcp);
		if (own_udp && own_udp != udp)
			walk_udp(search, own_udp);
	}
}

/* Where a reader in state D is blocked tells its file system from the network. */
static void read_blocked_thread(struct target *target, struct process *process)
{
	vec_each(thread, &process->threads) {
		if (thread->state != 'D')
			continue;

		struct addresses words = task_stack_words(target, thread);

		process->blocked = thread;
		process->blocked_in = task_stack_functions(target, &words);
		return;
	}
}

static void read_full_socket(struct snapshot *snapshot, struct inet_socket *socket,
			     struct map *processes)
{
	struct target *target = snapshot->target;
	uint64_t ifindex = field_read(target, oldest_packet(target, socket), SKB_IIF).value;

	vec_each(device, &snapshot->devices->all)
		if (ifindex && device->ifindex.value == ifindex && device->net == socket->net)
			socket->ingress = device;
	vec_each(holder, &socket->holders)
		if (map_mark(target->scope, processes, (uintptr_t)holder->process))
			read_blocked_thread(target, (struct process *)holder->process);
}

void sockets_read(struct snapshot *snapshot)
{
	static const enum field needed[] = { SOCK_NODE,	     SOCK_STATE,  SOCK_PORT, SOCK_PEER_PORT,
					     SOCK_SOCKET,    SOCK_FLAGS,  SOCK_RMEM, SOCK_RCVBUF,
					     TIMEWAIT_STATE, SOCK_FAMILY, SOCK_WMEM };
	struct target *target = snapshot->target;
	struct table *table = &snapshot->inet.table;
	struct socket_search search = { .snapshot = snapshot };
	struct map processes = { 0 };

	if (!table_begin(table))
		return;

	bool has_types = target_symbol(target, "tcp_hashinfo").known &&
			 tcp_reader_init(&search.tcp, snapshot);

	for (size_t i = 0; has_types && i < COUNT_OF(needed); i++)
		has_types = field_exists(target, needed[i]);
	if (!has_types) {
		table_lacks_types(target, table, NULL);
		return;
	}
	files_read(snapshot);
	walk_tables(&search);
	vec_each(socket, &snapshot->inet.all)
		if (socket->is_full)
			read_full_socket(snapshot, socket, &processes);
}

const char *socket_state_name(const struct inet_socket *socket)
{
	static const char *const names[SOCKET_STATE_COUNT] = {
		"UNKNOWN",   "ESTAB",  "SYN-SENT",   "SYN-RECV", "FIN-WAIT-1", "FIN-WAIT-2",
		"TIME-WAIT", "UNCONN", "CLOSE-WAIT", "LAST-ACK", "LISTEN",     "CLOSING",
	};

	return names[socket->state];
}
