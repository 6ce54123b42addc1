// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tables.h"
#include "util/text.h"

#define MAX_NAMES 1024
#define MAX_NAME_LENGTH 64

/* Settings and a gauge, which nstat leaves out too. */
#define NOT_COUNTERS "TcpRtoAlgorithm TcpRtoMin TcpRtoMax TcpMaxConn TcpCurrEstab"

static const struct snmp_list {
	const char *symbol, *prefix;
	/* The member of netns_mib that points to the counters, and their type. */
	const char *member, *type;
} lists[] = {
	{ "snmp4_ipstats_list", "Ip", "mib.ip_statistics", "ipstats_mib" },
	{ "snmp4_tcp_list", "Tcp", "mib.tcp_statistics", "tcp_mib" },
	{ "snmp4_udp_list", "Udp", "mib.udp_statistics", "udp_mib" },
	{ "snmp6_ipstats_list", "", "mib.ipv6_statistics", "ipstats_mib" },
	{ "snmp6_udp6_list", "", "mib.udp_stats_in6", "udp_mib" },
	{ "snmp4_net_list", "TcpExt", "mib.net_statistics", "linux_mib" },
	{ "snmp4_ipextstats_list", "IpExt", "mib.ip_statistics", "ipstats_mib" },
};

struct snmp_name {
	const char *name;
	/* Of the per-CPU pointer in struct net, and of the counter behind that. */
	uint64_t pointer_offset, offset;
	size_t size;
};

/* Each entry is a struct snmp_mib: a name and an index. Newer lists have no NULL at their end. */
static void read_list(struct target *target, struct snmp_names *names, const struct snmp_list *list)
{
	uint64_t start = target_symbol(target, list->symbol).value;
	struct object mib = object_at(target, NULL, list->type, 0);
	struct object counter = object_get(mib, "mibs[0]");
	struct maybe pointer = object_offset(object_at(target, NULL, "net", 0), list->member);
	uint64_t first = object_offset(mib, "mibs").value;

	for (uint64_t i = 0; start && counter.type && pointer.known && i < MAX_NAMES; i++) {
		uint64_t entry = start + i * 2 * target->word_size;
		struct maybe text = target_word(target, entry);

		if (known_zero(text) && i)
			return;
		if (i && !same_text(target_symbolize(target, entry)->name, list->symbol))
			return;

		const char *name = target_string(target, text.value, MAX_NAME_LENGTH);
		uint64_t index = target_uint(target, entry + target->word_size, 4).value;
		size_t size = counter.type->shape.size;

		if (!name || !*name || index >= object_count(object_get(mib, "mibs"))) {
			table_is_damaged(target, &names->table, list->symbol, start);
			return;
		}
		name = scope_printf(target->scope, "%s%s", list->prefix, name);
		if (!text_in_list(name, NOT_COUNTERS))
			*vec_push(target->scope, &names->all) =
				(struct snmp_name){ name, pointer.value, first + index * size,
						    size };
	}
}

static const struct snmp_names *names_of(struct snapshot *snapshot)
{
	struct snmp_names *names = &snapshot->snmp;

	if (table_begin(&names->table)) {
		for (size_t i = 0; i < COUNT_OF(lists); i++)
			read_list(snapshot->target, names, &lists[i]);
		if (!names->all.count)
			table_lacks_types(snapshot->target, &names->table, NULL);
	}
	return names;
}

static struct maybe count_of(struct target *target, uint64_t net, const struct snmp_name *name)
{
	uint64_t counters = target_word(target, net + name->pointer_offset).value;

	return counters ? percpu_sum(target, counters + name->offset, name->size) : UNKNOWN;
}

struct counters snmp_counters(struct snapshot *snapshot, uint64_t net)
{
	const struct snmp_names *names = names_of(snapshot);
	struct counters counters = { 0 };

	vec_each(name, &names->all)
		*vec_push(snapshot->target->scope, &counters) =
			(struct counter){ name->name, count_of(snapshot->target, net, name) };
	return counters;
}

struct maybe snmp_counter(struct snapshot *snapshot, uint64_t net, const char *wanted)
{
	const struct snmp_names *names = names_of(snapshot);

	vec_each(name, &names->all)
		if (same_text(name->name, wanted))
			return count_of(snapshot->target, net, name);
	return UNKNOWN;
}
