// SPDX-License-Identifier: GPL-2.0-or-later
/* How much of each namespace's ip_local_port_range is taken. */
#include "netdev/ports.h"

#include "netdev/limit.h"

#define SYSCTL "net.ipv4.ip_local_port_range"
#define PORT_COUNT 65536

/* What connect() must keep unique, but for the local port. */
struct destination {
	uint64_t net;
	struct ip_address src, dst;
	uint16_t dport;
	uint8_t padding[4];
};

struct port_range {
	struct object net;
	uint64_t index, low, high;
	uint64_t reserved; /* the address of its bitmap, or 0 */
	uint64_t bound, udp;
	/* The id of its busiest destination, and how many ports are in use towards that. */
	uint32_t busiest;
	uint64_t connected;
	VEC(const struct inet_socket *) sockets;
};

struct port_search {
	struct snapshot *snapshot;
	struct map ranges;
	/* Sets of port_key(). */
	struct map bound, udp;
	struct object bind_bucket;
	struct intern_table destinations;
	VEC(uint64_t) counts;
};

static uint64_t port_key(const struct port_range *range, uint64_t port)
{
	return range->index * PORT_COUNT + port;
}

static void read_range(struct target *target, struct port_range *range)
{
	struct object ports = object_pick(range->net, "ipv4.ip_local_ports.range "
						      "ipv4.sysctl_local_ports.range "
						      "ipv4_sysctl_local_ports.range");
	uint64_t shared = target_symbol(target, "sysctl_local_reserved_ports").value;

	if (object_count(ports)) {
		range->low = object_number(object_element(ports, 0)).value;
		range->high = object_number(object_element(ports, 1)).value;
	} else {
		/* Since 6.8 both are in one number. */
		range->low = object_number(ports).value % PORT_COUNT;
		range->high = object_number(ports).value / PORT_COUNT;
	}
	range->reserved =
		shared ? target_word(target, shared).value
		       : object_read(range->net, "ipv4.sysctl_local_reserved_ports").value;
}

/* The word of the bitmap of reserved ports that has this port's bit. */
static uint64_t reserved_word(struct target *target, const struct port_range *range, uint64_t port)
{
	uint64_t offset = port / (8 * target->word_size) * target->word_size;

	return range->reserved ? target_word(target, range->reserved + offset).value : 0;
}

static bool is_usable(struct target *target, const struct port_range *range, uint64_t port)
{
	return port >= range->low && port <= range->high &&
	       !(reserved_word(target, range, port) >> port % (8 * target->word_size) & 1);
}

static struct maybe usable_ports(struct target *target, const struct port_range *range)
{
	uint64_t width = 8 * target->word_size, count = range->high - range->low + 1;

	if (!range->low || range->low > range->high || range->high >= PORT_COUNT)
		return UNKNOWN;
	for (uint64_t first = range->low / width * width; first <= range->high; first += width) {
		uint64_t port = first;

		for (uint64_t bits = reserved_word(target, range, first); bits; bits >>= 1, port++)
			count -= (bits & 1) && port >= range->low && port <= range->high;
	}
	return known(count);
}

/* connect() marks the buckets that it makes with -1 in both members, and shares only those. */
static bool add_bind_bucket(void *context, uint64_t address)
{
	struct port_search *search = context;
	struct target *target = search->snapshot->target;
	struct object bucket = search->bind_bucket;

	bucket.address = address;

	struct maybe net = object_read(bucket, "ib_net");
	struct port_range *range = map_get(
		&search->ranges, net.known ? net.value : search->snapshot->devices->host_net);
	uint64_t port = object_read(bucket, "port").value;
	bool is_bound = (int8_t)object_read(bucket, "fastreuse").value >= 0 ||
			(int8_t)object_read(bucket, "fastreuseport").value >= 0;

	if (range && is_bound && is_usable(target, range, port))
		range->bound += map_mark(target->scope, &search->bound, port_key(range, port));
	return port;
}

static void read_bound_ports(struct port_search *search)
{
	struct target *target = search->snapshot->target;
	struct table *table = &search->snapshot->limits.table;
	struct object hashinfo = object_at(target, NULL, "inet_hashinfo",
					   target_symbol(target, "tcp_hashinfo").value);
	struct object head = object_get(hashinfo, "bhash[0]");

	search->bind_bucket = object_at(target, NULL, "inet_bind_bucket", 0);
	if (!head.type || !search->bind_bucket.type)
		return;

	struct buckets buckets = { object_get(head, "chain").address,
				   object_read(hashinfo, "bhash_size").value, head.type->shape.size,
				   .link = object_offset(search->bind_bucket, "node").value };

	if (!buckets_walk(target, buckets, add_bind_bucket, search))
		table_is_damaged(target, table, "the table of bound ports", head.address);
}

static struct destination destination_of(const struct inet_socket *socket)
{
	return (struct destination){ socket->net,
				     address_unmapped(socket->src),
				     address_unmapped(socket->dst),
				     socket->dport,
				     { 0 } };
}

static void count_socket(struct port_search *search, const struct inet_socket *socket)
{
	struct target *target = search->snapshot->target;
	struct port_range *range = map_get(&search->ranges, socket->net);

	if (!range || !is_usable(target, range, socket->sport))
		return;
	*vec_push(target->scope, &range->sockets) = socket;
	if (!socket->is_tcp) {
		range->udp += map_mark(target->scope, &search->udp, port_key(range, socket->sport));
	} else if (socket->dport && !map_get(&search->bound, port_key(range, socket->sport))) {
		struct destination to = destination_of(socket);
		uint32_t id = intern(target->scope, &search->destinations, &to, sizeof(to));
		uint64_t count = ++*vec_reach(target->scope, &search->counts, id);

		if (count > range->connected) {
			range->connected = count;
			range->busiest = id;
		}
	}
}

static bool counts_towards(struct port_search *search, const struct port_range *range,
			   enum limit_kind kind, const struct inet_socket *socket)
{
	if (kind == LIMIT_PORTS_UDP || !socket->is_tcp)
		return kind == LIMIT_PORTS_UDP && !socket->is_tcp;
	if (map_get(&search->bound, port_key(range, socket->sport)))
		return kind == LIMIT_PORTS_BOUND;

	struct destination to = destination_of(socket);

	return kind == LIMIT_PORTS_TO_PEER &&
	       memcmp(&to, intern_bytes(&search->destinations, range->busiest), sizeof(to)) == 0;
}

static struct limit *add_limit(struct port_search *search, const struct port_range *range,
			       enum limit_kind kind, const char *unit, uint64_t used)
{
	struct target *target = search->snapshot->target;
	struct limit *limit = limit_add(search->snapshot, kind, SYSCTL, unit, range->net.address);
	struct map totals = { 0 }, ports = { 0 };

	limit->used = known(used);
	limit->most = usable_ports(target, range);
	vec_each(socket, &range->sockets) {
		if (!counts_towards(search, range, kind, *socket) ||
		    !map_mark(target->scope, &ports, (*socket)->sport))
			continue;
		limit_charge(target->scope, limit, &totals, *socket, 1);
		limit->in_time_wait += (*socket)->state == SOCKET_TIME_WAIT;
		/* Only timestamps keep the old connection's segments out of the new one. */
		limit->reusable += kind == LIMIT_PORTS_TO_PEER && (*socket)->has_timestamps;
	}
	map_clear(target->scope, &ports);
	return limit;
}

static bool reuses_time_wait(struct target *target, const struct port_range *range,
			     const struct destination *to)
{
	static const struct ip_address loopback6 = { 6, { [15] = 1 } };
	struct maybe reuse = object_read(range->net, "ipv4.sysctl_tcp_tw_reuse");
	bool is_local = same_address(&to->src, &to->dst) || same_address(&to->dst, &loopback6) ||
			(to->dst.version == 4 && to->dst.bytes[0] == 127);

	if (!reuse.known)
		return target_variable(target, "sysctl_tcp_tw_reuse", 4).value;
	/* 2 is for loopback traffic only. */
	return reuse.value == 2 ? is_local : reuse.value;
}

static void add_limits(struct port_search *search, const struct port_range *range)
{
	struct target *target = search->snapshot->target;

	if (range->connected) {
		const struct destination *to = intern_bytes(&search->destinations, range->busiest);
		const char *unit = scope_printf(target->scope, "ports towards %s",
						format_endpoint(&to->dst, to->dport).text);
		struct limit *limit = add_limit(search, range, LIMIT_PORTS_TO_PEER, unit,
						range->connected + range->bound);

		if (!reuses_time_wait(target, range, to))
			limit->reusable = 0;
	}
	if (range->bound)
		add_limit(search, range, LIMIT_PORTS_BOUND, "bound TCP ports", range->bound);
	if (range->udp)
		add_limit(search, range, LIMIT_PORTS_UDP, "UDP ports", range->udp);
}

void port_limits_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	const struct addresses *namespaces = &snapshot->devices->namespaces;
	struct port_search search = { .snapshot = snapshot };
	struct port_range *ranges =
		scope_array(target->scope, namespaces->count, struct port_range);
	bool all_known = snapshot->inet.table.known;

	for (size_t i = 0; i < namespaces->count; i++) {
		ranges[i].index = i;
		ranges[i].net = object_at(target, NULL, "net", namespaces->items[i]);
		read_range(target, &ranges[i]);
		all_known &= ranges[i].low && ranges[i].low <= ranges[i].high;
		map_put(target->scope, &search.ranges, namespaces->items[i], &ranges[i]);
	}
	if (!all_known)
		limit_add(snapshot, LIMIT_PORTS_TO_PEER, SYSCTL, "ports", 0);
	read_bound_ports(&search);
	vec_each(socket, &snapshot->inet.all)
		count_socket(&search, socket);
	for (size_t i = 0; i < namespaces->count && !target_cancelled(target); i++)
		add_limits(&search, &ranges[i]);
}
