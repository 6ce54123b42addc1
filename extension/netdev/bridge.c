// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/bridge.h"

#include <linux/if_ether.h>

#include "netdev/tables.h"

#define BR_HAIRPIN_MODE (1 << 0)
#define BR_ISOLATED (1 << 16)

struct fdb_search {
	struct snapshot *snapshot;
	const struct net_device *device;
	struct bridge *bridge;
	struct object entry;
	uint64_t local_bit;
};

static struct object bridge_object(struct target *target, const char *type, uint64_t address)
{
	return module_object(target, "bridge", "br_handle_frame", type, address);
}

/*
 * A vmlinux has the bridge's structs for its tracepoints, but may lack the module's enumerators.
 * The two that are needed have always been the first of their enums.
 */
static uint64_t bit_named(struct object object, const char *name)
{
	struct maybe bit = type_enumerator(object.target, object.type, name);

	return bit.known ? bit.value : 0;
}

/* Older kernels have a member for each flag. */
static bool has_flag(struct object object, const char *flags, uint64_t bit, const char *member)
{
	struct object word = object_get(object, flags);

	return word.type ? object_bit(word, bit).value : object_read(object, member).value;
}

static bool add_entry(void *context, uint64_t address)
{
	struct fdb_search *search = context;
	struct target *target = search->snapshot->target;
	struct object entry = search->entry;

	entry.address = address;

	const char *mac = hardware_address_read(target, object_pick(entry, "key.addr addr").address,
						ETH_ALEN);
	bool is_local = has_flag(entry, "flags", search->local_bit, "is_local");
	const struct net_device *port = is_local ? search->device
						 : map_get(&search->snapshot->devices->by_address,
							   object_read(entry, "dst.dev").value);

	if (!mac || !port)
		return false;

	uint32_t id = intern(target->scope, &search->bridge->addresses, mac, strlen(mac));

	*vec_reach(target->scope, &search->bridge->learned_on, id) = port;
	return true;
}

static bool read_fdb(struct fdb_search *search, struct object private)
{
	struct target *target = private.target;
	struct object heads = object_pick(private, "fdb_list hash");
	struct buckets buckets = { heads.address, max_u64(object_count(heads), 1),
				   target->word_size,
				   .link = object_offset(search->entry, "fdb_node hlist").value };

	search->local_bit = bit_named(search->entry, "BR_FDB_LOCAL");
	return buckets_walk(target, buckets, add_entry, search);
}

/* The sysctls were global until 5.3. */
static bool calls_firewall(struct target *target, uint64_t net, const char *name)
{
	if (!target_symbol(target, "br_nf_pre_routing").known)
		return false;

	struct object part = module_object(target, "br_netfilter", "br_nf_pre_routing", "brnf_net",
					   net_private(target, net, "brnf_net_id"));
	struct maybe calls = object_read(part, name + strlen("brnf_"));

	return !known_zero(calls.known ? calls : target_variable(target, name, 4));
}

const struct bridge *bridge_of(struct snapshot *snapshot, const struct net_device *device)
{
	struct target *target = snapshot->target;
	struct bridge *bridge = map_get(&snapshot->bridges, device->address);

	if (bridge)
		return bridge;
	bridge = scope_new(target->scope, struct bridge);
	map_put(target->scope, &snapshot->bridges, device->address, bridge);
	table_begin(&bridge->table);

	struct object private = bridge_object(target, "net_bridge", device_private(target, device));
	struct fdb_search search = { snapshot, device, bridge,
				     .entry = bridge_object(target, "net_bridge_fdb_entry", 0) };

	if (!private.type || !search.entry.type) {
		table_lacks_types(target, &bridge->table, "bridge");
		return bridge;
	}

	bool whole =
		object_read(private, "dev").value == device->address && read_fdb(&search, private);

	bridge->filters_vlans = has_flag(private, "options",
					 bit_named(private, "BROPT_VLAN_ENABLED"), "vlan_enabled");
	bridge->has_stp = object_read(private, "stp_enabled").value;
	bridge->calls_firewall[0] = calls_firewall(target, device->net, "brnf_call_iptables");
	bridge->calls_firewall[1] = calls_firewall(target, device->net, "brnf_call_ip6tables");
	vec_each(lower, &device->lowers) {
		struct object port =
			bridge_object(target, "net_bridge_port",
				      field_pointer(target, (*lower)->address, DEV_PORT_DATA));
		uint64_t flags = object_read(port, "flags").value;

		whole &= object_read(port, "dev").value == (*lower)->address;
		*vec_push(target->scope, &bridge->ports) =
			(struct bridge_port){ *lower, object_read(port, "state"),
					      flags & BR_ISOLATED, flags & BR_HAIRPIN_MODE };
	}
	if (!whole)
		table_is_damaged(target, &bridge->table, "the bridge", private.address);
	return bridge;
}

const struct net_device *bridge_lookup(const struct bridge *bridge, const char *mac)
{
	uint32_t id = mac ? intern_find(&bridge->addresses, mac, strlen(mac)) : 0;

	return vec_get(&bridge->learned_on, id);
}
