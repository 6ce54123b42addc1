// SPDX-License-Identifier: GPL-2.0-or-later
/* A device's counters, found as its ndo_get_stats64 would find them. */
#include "netdev/tables.h"
#include "util/text.h"

/* Each counter's name, and then the other names that structs of counters have for it. */
static const char *const members[LINK_COUNTER_COUNT][2] = {
	{ "rx_packets" },
	{ "tx_packets" },
	{ "rx_bytes" },
	{ "tx_bytes" },
	{ "rx_errors" },
	{ "tx_errors" },
	{ "rx_dropped", "rx_drops" },
	{ "tx_dropped", "tx_drops" },
	{ "multicast", "rx_multicast" },
	{ "collisions" },
	{ "rx_over_errors" },
	{ "rx_missed_errors" },
	{ "tx_carrier_errors" },
};

struct tally {
	struct snapshot *snapshot;
	struct net_device *device;
	struct object netdev;
	/* The driver's private struct, if its row names one. */
	struct object private;
	const struct source *source;
	struct maybe *counts;
};

struct source {
	const char *functions;
	void (*add)(struct tally *tally);
	const char *module, *type, *path;
};

const char *link_counter_name(enum link_counter counter)
{
	return members[counter][0];
}

static void add(struct tally *tally, enum link_counter counter, struct maybe amount)
{
	struct maybe *count = &tally->counts[counter];

	*count = count->known && amount.known ? known(count->value + amount.value) : UNKNOWN;
}

static void give_up(struct tally *tally, const char *problem)
{
	tally->device->link.counters_table.known = false;
	tally->device->link.counters_table.problem = problem;
	memset(tally->counts, 0, LINK_COUNTER_COUNT * sizeof(*tally->counts));
}

static void lacks_types(struct tally *tally)
{
	give_up(tally, format_missing_types(tally->netdev.target->scope, tally->source->module));
}

/* Whatever members of the usual names the struct has. */
static void add_struct(struct tally *tally, struct object stats,
		       struct maybe (*read)(struct object number))
{
	if (!stats.type)
		lacks_types(tally);
	for (enum link_counter i = 0; i < LINK_COUNTER_COUNT; i++) {
		struct object member = object_get(stats, members[i][0]);

		if (!member.type && members[i][1])
			member = object_get(stats, members[i][1]);
		if (member.type)
			add(tally, i, read(member));
	}
}

static void add_netdev_stats(struct tally *tally)
{
	add_struct(tally, object_get(tally->netdev, "stats"), object_number);
}

/* A struct that one of net_device's per-CPU pointers, which are a union, points to. */
static struct object percpu_stats(struct object netdev, const char *type)
{
	return object_at(netdev.target, NULL, type, object_read(netdev, "lstats").value);
}

static bool has_stat_type(struct object netdev, const char *name)
{
	struct maybe type = object_read(netdev, "pcpu_stat_type");

	return type.value && type.value == target_enumerator(netdev.target, name).value;
}

static void add_dstats(struct tally *tally)
{
	add_netdev_stats(tally);
	add_struct(tally, percpu_stats(tally->netdev, "pcpu_dstats"), object_percpu_sum);
}

/* Drivers moved from per-CPU counters of their own to the core's, one by one. */
static void add_percpu(struct tally *tally)
{
	struct object tstats = percpu_stats(tally->netdev, "pcpu_sw_netstats");

	if (tstats.address || !tally->source->path) {
		add_netdev_stats(tally);
		add_struct(tally, tstats, object_percpu_sum);
	} else {
		add_struct(tally, object_get(tally->private, tally->source->path),
			   object_percpu_sum);
	}
}

static void add_macvlan(struct tally *tally)
{
	add_percpu(tally);
	add(tally, LINK_RX_DROPPED, tally->counts[LINK_RX_ERRORS]);
}

/* What a device sent. The older private structs of veth and dummy start like a pcpu_lstats. */
static void add_sent(struct tally *tally, struct object netdev, bool as_received)
{
	bool has_tstats = has_stat_type(netdev, "NETDEV_PCPU_STAT_TSTATS");
	struct object stats = percpu_stats(netdev, has_tstats ? "pcpu_sw_netstats" : "pcpu_lstats");

	add(tally, as_received ? LINK_RX_PACKETS : LINK_TX_PACKETS,
	    object_percpu_sum(object_pick(stats, "tx_packets packets")));
	add(tally, as_received ? LINK_RX_BYTES : LINK_TX_BYTES,
	    object_percpu_sum(object_pick(stats, "tx_bytes bytes")));
}

static void add_dummy(struct tally *tally)
{
	add_sent(tally, tally->netdev, false);
}

static void add_loopback(struct tally *tally)
{
	add_sent(tally, tally->netdev, false);
	add_sent(tally, tally->netdev, true);
}

static void add_veth(struct tally *tally)
{
	const struct net_device *peer = tally->device->peer;
	struct object other = tally->netdev, others_private = tally->private;

	if (!peer || peer->napis.count || tally->device->napis.count) {
		give_up(tally, peer ? "XDP or GRO counts its packets for each queue"
				    : "its peer is not listed");
		return;
	}
	other.address = peer->address;
	others_private.address = device_private(other.target, peer);
	if (has_stat_type(tally->netdev, "NETDEV_PCPU_STAT_TSTATS"))
		add_struct(tally, percpu_stats(tally->netdev, "pcpu_sw_netstats"),
			   object_percpu_sum);
	else
		add_sent(tally, tally->netdev, false);
	add_sent(tally, other, true);
	add(tally, LINK_TX_DROPPED, object_read(tally->private, "dropped"));
	/* Until 5.7 one end's drops counted for the other too. */
	if (!object_get(tally->private, "rq.stats.vs").type)
		add(tally, LINK_RX_DROPPED, object_read(others_private, "dropped"));
	if (!tally->private.type)
		tally->device->link.counters_table.problem =
			format_missing_types(other.target->scope, "veth");
}

/* The totals as they were when last asked for, and what each port has counted since. */
static void add_bond(struct tally *tally)
{
	struct target *target = tally->snapshot->target;

	add_struct(tally, object_get(tally->private, "bond_stats"), object_number);
	vec_each(port, &tally->device->lowers) {
		struct object then = object_get(
			module_object(target, "bonding", "bond_start_xmit", "slave",
				      field_pointer(target, (*port)->address, DEV_PORT_DATA)),
			"slave_stats");

		link_read_counters(tally->snapshot, *port);
		for (enum link_counter i = 0; i < LINK_COUNTER_COUNT; i++) {
			struct maybe now = (*port)->link.counters[i];
			struct maybe before = object_read(then, members[i][0]);

			add(tally, i,
			    now.known && before.known ? known(elapsed(before.value, now.value))
						      : UNKNOWN);
		}
		if (!tally->device->link.counters_table.problem)
			tally->device->link.counters_table.problem =
				(*port)->link.counters_table.problem;
	}
}

static void add_virtio(struct tally *tally)
{
	static const char *const paths[LINK_COUNTER_COUNT] = {
		[LINK_RX_PACKETS] = "rq[#].stats.packets",
		[LINK_RX_BYTES] = "rq[#].stats.bytes",
		[LINK_TX_PACKETS] = "sq[#].stats.packets",
		[LINK_TX_BYTES] = "sq[#].stats.bytes",
		[LINK_TX_ERRORS] = "sq[#].stats.tx_timeouts",
		[LINK_RX_DROPPED] = "rq[#].stats.drops",
	};
	uint64_t count = min_u64(object_read(tally->private, "max_queue_pairs").value, MAX_QUEUES);

	add(tally, LINK_TX_DROPPED, object_read(tally->netdev, "stats.tx_dropped"));
	/* Until 4.16 they were per CPU. */
	if (!object_get(tally->private, "rq.stats.packets").type) {
		add_struct(tally, object_get(tally->private, "stats"), object_percpu_sum);
		add(tally, LINK_RX_DROPPED, object_read(tally->netdev, "stats.rx_dropped"));
		return;
	}
	for (enum link_counter i = 0; i < LINK_COUNTER_COUNT; i++)
		for (uint64_t queue = 0; paths[i] && queue < count; queue++)
			if (object_find(tally->private, paths[i], queue).type)
				add(tally, i,
				    object_number(object_find(tally->private, paths[i], queue)));
}

/* A copy that the driver's watchdog task refreshes every second or two. */
static void add_copy(struct tally *tally)
{
	add_struct(tally, object_get(tally->private, tally->source->path), object_number);
}

static const struct source sources[] = {
	{ "dev_get_tstats64 ip_tunnel_get_stats64", .add = add_percpu },
	{ "loopback_get_stats64", .add = add_loopback },
	{ "dummy_get_stats64", .add = add_dummy },
	{ "veth_get_stats64", add_veth, "veth", .type = "veth_priv" },
	{ "br_get_stats64", add_percpu, "bridge", "net_bridge", "stats" },
	{ "tun_net_get_stats64", add_percpu, "tun", "tun_struct", "pcpu_stats" },
	{ "vlan_dev_get_stats64", add_percpu, "8021q", "vlan_dev_priv", "vlan_pcpu_stats" },
	{ "macvlan_dev_get_stats64", add_macvlan, "macvlan", "macvlan_dev", "pcpu_stats" },
	{ "team_get_stats64", add_percpu, "team", "team", "pcpu_stats" },
	{ "bond_get_stats", add_bond, "bonding", .type = "bonding" },
	{ "virtnet_stats", add_virtio, "virtio_net", .type = "virtnet_info" },
	{ "e1000_get_stats ixgbe_get_stats64", .add = add_netdev_stats },
	{ "igb_get_stats64", add_copy, "igb", "igb_adapter", "stats64" },
	{ "i40e_get_netdev_stats_struct", add_copy, "i40e", "i40e_netdev_priv", "vsi.net_stats" },
	{ "ice_get_stats64", add_copy, "ice", "ice_netdev_priv", "vsi.net_stats" },
};

static void add_drivers_own(struct tally *tally, uint64_t function)
{
	struct target *target = tally->snapshot->target;
	const struct symbol *symbol = target_symbolize(target, function);

	for (size_t i = 0; i < COUNT_OF(sources) && !symbol->offset; i++) {
		const struct source *source = &sources[i];

		if (!text_in_list(symbol->name, source->functions))
			continue;
		tally->source = source;
		if (source->type)
			tally->private = object_at(
				target, &(struct type_home){ source->module, NULL, function },
				source->type, device_private(target, tally->device));
		source->add(tally);
		return;
	}
	give_up(tally, "its driver keeps them to itself");
}

/* The drops that the core counts for any device. */
static void add_core_stats(struct tally *tally)
{
	struct object core = object_get(tally->netdev, "core_stats");

	if (!core.type)
		add_struct(tally, tally->netdev, object_number);
	else if (!known_zero(object_number(core)))
		add_struct(tally, core, object_percpu_sum);
}

void link_read_counters(struct snapshot *snapshot, struct net_device *device)
{
	static const struct source core;
	struct object netdev = object_at(snapshot->target, NULL, "net_device", device->address);
	struct tally tally = { snapshot, device,
			       netdev,	 { .target = snapshot->target },
			       &core,	 device->link.counters };

	if (!table_begin(&device->link.counters_table))
		return;

	struct maybe function = object_read(netdev, "netdev_ops.ndo_get_stats64");

	if (!function.known || !device->up.known) {
		give_up(&tally, "the device is damaged or not all in the dump");
		return;
	}
	if (!function.value)
		function = object_read(netdev, "netdev_ops.ndo_get_stats");
	for (enum link_counter i = 0; i < LINK_COUNTER_COUNT; i++)
		tally.counts[i] = known(0);
	if (function.value)
		add_drivers_own(&tally, function.value);
	else if (has_stat_type(netdev, "NETDEV_PCPU_STAT_TSTATS"))
		add_percpu(&tally);
	else if (has_stat_type(netdev, "NETDEV_PCPU_STAT_DSTATS"))
		add_dstats(&tally);
	else
		add_netdev_stats(&tally);
	add_core_stats(&tally);
}
