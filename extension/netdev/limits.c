// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/limit.h"
#include "netdev/ports.h"

/* From 4.10 to 5.19 socket memory was counted in these, whatever the size of a page. */
#define SK_MEM_QUANTUM 4096
#define MAX_CGROUP_DEPTH 64

/* Sums that CPUs keep apart can be a little below 0. */
static struct maybe not_negative(struct maybe number, size_t size)
{
	return sign_extend(number.value, size) < 0 ? known(0) : number;
}

static void add_failure(struct target *target, struct limit *limit, const char *name,
			struct maybe count)
{
	if (count.known)
		*vec_push(target->scope, &limit->failures) = (struct counter){ name, count };
}

static void add_snmp_failure(struct snapshot *snapshot, struct limit *limit, const char *name)
{
	struct maybe sum = UNKNOWN;

	vec_each(net, &snapshot->devices->namespaces) {
		struct maybe count = snmp_counter(snapshot, *net, name);

		if (!count.known)
			return;
		sum = known(sum.value + count.value);
	}
	add_failure(snapshot->target, limit, name, sum);
}

static void read_count(struct target *target, struct limit *limit, uint64_t address, size_t size)
{
	limit->used = not_negative(target_uint(target, address, size), size);
	if (address)
		limit->check =
			scope_printf(target->scope, "rd -%zu -d %" PRIx64, 8 * size, address);
}

static void read_conntrack(struct snapshot *snapshot, uint64_t net, struct maybe most)
{
	static const char *const failures[] = { "drop", "early_drop", "insert_failed" };
	struct target *target = snapshot->target;
	struct limit *limit = limit_add(snapshot, LIMIT_CONNTRACK, "net.netfilter.nf_conntrack_max",
					"tracked connections", net);
	struct object ct = object_get(object_at(target, NULL, "net", net), "ct");
	struct object count = object_get(ct, "count");

	if (!count.type)
		count = object_get(module_object(target, "nf_conntrack", "nf_conntrack_in",
						 "nf_conntrack_net",
						 net_private(target, net, "nf_conntrack_net_id")),
				   "count");
	if (!count.type)
		limit->problem = format_missing_types(target->scope, "nf_conntrack");
	limit->most = most;
	read_count(target, limit, count.address, 4);
	for (size_t i = 0; i < COUNT_OF(failures); i++)
		add_failure(target, limit, failures[i],
			    object_percpu_sum(object_get(object_get(ct, "stat"), failures[i])));
}

static void read_neighbour_limit(struct snapshot *snapshot, enum limit_kind kind)
{
	struct target *target = snapshot->target;
	bool is_arp = kind == LIMIT_ARP;
	uint64_t address = target_symbol(target, is_arp ? "arp_tbl" : "nd_tbl").value;
	struct object table = object_at(target, NULL, "neigh_table", address);

	/* With ipv6.disable=1 the table is never set up. */
	if (!address || (!is_arp && known_zero(object_read(table, "nht"))))
		return;

	struct limit *limit = limit_add(snapshot, kind,
					is_arp ? "net.ipv4.neigh.default.gc_thresh3"
					       : "net.ipv6.neigh.default.gc_thresh3",
					is_arp ? "ARP entries" : "ND entries", 0);

	/* Since 5.0 permanent entries do not count. */
	read_count(target, limit, object_pick(table, "gc_entries entries").address, 4);
	limit->most = object_read(table, "gc_thresh3");
	limit->pressure = object_read(table, "gc_thresh2");
	add_failure(target, limit, "table_fulls",
		    object_percpu_sum(object_get(table, "stats.table_fulls")));
}

static struct limit *read_memory(struct snapshot *snapshot, bool is_tcp)
{
	struct target *target = snapshot->target;
	struct limit *limit =
		limit_add(snapshot, is_tcp ? LIMIT_TCP_MEMORY : LIMIT_UDP_MEMORY,
			  is_tcp ? "net.ipv4.tcp_mem" : "net.ipv4.udp_mem", "pages", 0);
	struct object proto =
		object_at(target, NULL, "proto",
			  target_symbol(target, is_tcp ? "tcp_prot" : "udp_prot").value);
	struct object marks = object_get(
		object_at(target, NULL, "net", snapshot->devices->host_net), "ipv4.sysctl_tcp_mem");
	struct map totals = { 0 };

	if (!marks.type || !is_tcp)
		marks = object_get(proto, "sysctl_mem");
	read_count(target, limit, object_read(proto, "memory_allocated").value, target->word_size);
	if (field_exists(target, UDP_DEFICIT) && !object_get(proto, "per_cpu_fw_alloc").type)
		limit->used.value /= target->page_size / SK_MEM_QUANTUM;
	limit->pressure = object_number(object_element(marks, 1));
	limit->most = object_number(object_element(marks, 2));
	vec_each(socket, &snapshot->inet.all)
		if (socket->is_tcp == is_tcp)
			limit_charge(target->scope, limit, &totals, socket, socket->memory);
	limit->top_use /= target->page_size;
	return limit;
}

static struct maybe count_orphans(struct target *target)
{
	uint64_t address = target_symbol(target, "tcp_orphan_count").value;

	/* Since 5.15 it is a plain per-CPU number. */
	if (target_symbol(target, "tcp_orphan_cache").known)
		return percpu_sum(target, address, 4);

	struct object counter = object_at(target, NULL, "percpu_counter", address);
	struct maybe count = object_read(counter, "count");

	count.value += object_percpu_sum(object_get(counter, "counters[0]")).value;
	return count.known ? known((uint32_t)count.value) : UNKNOWN;
}

static void read_socket_limits(struct snapshot *snapshot)
{
	struct limit *limit = read_memory(snapshot, true);

	add_snmp_failure(snapshot, limit, "TcpExtTCPMemoryPressures");
	add_snmp_failure(snapshot, limit, "TcpExtTCPRcvQDrop");
	add_snmp_failure(snapshot, limit, "TcpExtTCPAbortOnMemory");
	limit = read_memory(snapshot, false);
	add_snmp_failure(snapshot, limit, "UdpMemErrors");
	add_snmp_failure(snapshot, limit, "Udp6MemErrors");
	limit = limit_add(snapshot, LIMIT_ORPHANS, "net.ipv4.tcp_max_orphans", "orphaned sockets",
			  0);
	limit->used = not_negative(count_orphans(snapshot->target), 4);
	limit->most = target_variable(snapshot->target, "sysctl_tcp_max_orphans", 4);
	add_snmp_failure(snapshot, limit, "TcpExtTCPAbortOnMemory");
}

/* Of a cgroup's page_counter and those above it, the first that its sockets mostly fill. */
static void read_page_counter(struct snapshot *snapshot, uint64_t memcg, const char *name,
			      uint64_t pages)
{
	struct target *target = snapshot->target;
	struct object counter = object_get(object_at(target, NULL, "mem_cgroup", memcg), name);
	struct map totals = { 0 };

	for (unsigned depth = 0;
	     counter.address && object_read(counter, "max limit").value / 2 > pages; depth++)
		counter.address =
			depth < MAX_CGROUP_DEPTH ? object_read(counter, "parent").value : 0;
	if (!object_read(counter, "max limit").value)
		return;

	struct limit *limit =
		limit_add(snapshot, LIMIT_MEMCG, "memory.max", "pages of a cgroup", 0);

	limit->name = limit->sysctl;
	limit->most = object_read(counter, "max limit");
	read_count(target, limit, object_pick(counter, "usage count").address, target->word_size);
	vec_each(socket, &snapshot->inet.all)
		if (socket->memcg == memcg)
			limit_charge(target->scope, limit, &totals, socket, socket->memory);
	limit->top_use /= target->page_size;
}

/* Page cache keeps many a cgroup at its limit, but gives way to sockets. */
static void read_cgroup_limits(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct addresses cgroups = { 0 };
	struct map bytes = { 0 };

	vec_each(socket, &snapshot->inet.all) {
		if (!socket->memcg || !socket->memory)
			continue;
		if (!map_get(&bytes, socket->memcg)) {
			map_put(target->scope, &bytes, socket->memcg,
				scope_new(target->scope, uint64_t));
			*vec_push(target->scope, &cgroups) = socket->memcg;
		}
		*(uint64_t *)map_get(&bytes, socket->memcg) += socket->memory;
	}
	vec_each(memcg, &cgroups) {
		uint64_t pages = *(uint64_t *)map_get(&bytes, *memcg) / target->page_size;

		read_page_counter(snapshot, *memcg, "memory", pages);
		read_page_counter(snapshot, *memcg, "tcpmem", pages);
	}
}

void limits_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct table *table = &snapshot->limits.table;

	if (!table_begin(table))
		return;
	if (!target_symbol(target, "tcp_prot").known) {
		table_lacks_types(target, table, NULL);
		return;
	}
	sockets_read(snapshot);

	struct maybe conntrack = target_symbol(target, "nf_conntrack_max");
	struct maybe most = target_uint(target, conntrack.value, 4);

	/* A maximum of 0 is none. */
	vec_each(net, &snapshot->devices->namespaces)
		if (conntrack.known && !known_zero(most) && !target_cancelled(target))
			read_conntrack(snapshot, *net, most);
	read_neighbour_limit(snapshot, LIMIT_ARP);
	read_neighbour_limit(snapshot, LIMIT_ND);
	read_socket_limits(snapshot);
	read_cgroup_limits(snapshot);
	port_limits_read(snapshot);
	vec_each(limit, &snapshot->limits.all)
		if (!limit->problem && (!limit->used.known || !limit->most.known))
			limit->problem = "it is not in the dump, or not in the debug info";
}
