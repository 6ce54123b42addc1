// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"
#include "netdev/tables.h"

/* A next hop, as a key for an intern table. */
struct hop_key {
	uint64_t device;
	struct ip_address ip;
	uint8_t padding[7];
};

struct neighbour_search {
	struct snapshot *snapshot;
	struct intern_table gateways, default_gateways;
	struct object entry;
	uint8_t version;
};

static void remember(struct scope *scope, struct intern_table *set, const struct next_hop *hop)
{
	struct hop_key key = { (uintptr_t)hop->device, hop->gateway, { 0 } };

	intern(scope, set, &key, sizeof(key));
}

/* A new entry starts as if it had been confirmed twice base_reachable_time ago. */
static void read_history(const struct snapshot *snapshot, struct object entry,
			 struct neighbour *neighbour)
{
	struct maybe index = target_enumerator(snapshot->target, "NEIGH_VAR_BASE_REACHABLE_TIME");
	uint64_t base = clock_jiffies_to_ns(
		snapshot, index.known
				  ? object_number(object_find(entry, "parms.data[#]", index.value))
				  : object_read(entry, "parms.base_reachable_time"));

	neighbour->has_answered =
		!known_zero(target_uint(snapshot->target, object_get(entry, "ha").address, 8));
	neighbour->created_age =
		base == NO_TIME ? NO_TIME : elapsed(2 * base, neighbour->confirmed_age);
}

static bool add_neighbour(void *context, uint64_t address)
{
	struct neighbour_search *search = context;
	struct snapshot *snapshot = search->snapshot;
	struct object entry = search->entry;

	entry.address = address;

	uint64_t device = object_read(entry, "dev").value;
	struct neighbour neighbour = {
		.address = address,
		.device = map_get(&snapshot->devices->by_address, device),
		.ip = address_read(snapshot->target, object_get(entry, "primary_key").address,
				   search->version),
		.state = (uint8_t)object_read(entry, "nud_state").value,
		.updated_age = clock_age(snapshot, object_read(entry, "updated")),
		.used_age = clock_age(snapshot, object_read(entry, "used")),
		.confirmed_age = clock_age(snapshot, object_read(entry, "confirmed")),
		.probes = (uint32_t)object_read(entry, "probes").value,
		.queued_packets = (uint32_t)object_read(entry, "arp_queue.qlen").value,
		.queued_bytes = (uint32_t)object_read(entry, "arp_queue_len_bytes").value,
	};
	struct hop_key key = { (uintptr_t)neighbour.device, neighbour.ip, { 0 } };

	if (neighbour.state & (NUD_INCOMPLETE | NUD_FAILED | NUD_PROBE))
		read_history(snapshot, entry, &neighbour);
	neighbour.is_gateway = intern_find(&search->gateways, &key, sizeof(key));
	neighbour.is_default_gateway = intern_find(&search->default_gateways, &key, sizeof(key));
	/* A device that is being unregistered is on no list. */
	if (neighbour.device)
		*vec_push(snapshot->target->scope, &snapshot->neighbours.all) = neighbour;
	return device && neighbour.ip.version && !(neighbour.state & (neighbour.state - 1));
}

static void read_table(struct neighbour_search *search, const char *name, uint8_t version)
{
	struct target *target = search->snapshot->target;
	struct table *table = &search->snapshot->neighbours.table;
	uint64_t address = target_symbol(target, name).value;
	struct object hash = object_get(object_at(target, NULL, "neigh_table", address), "nht");
	/* Since 6.13 the chains are hlists. */
	struct maybe next = object_offset(search->entry, "next");
	struct buckets buckets = {
		object_read(hash, "hash_heads hash_buckets").value,
		UINT64_C(1) << (object_read(hash, "hash_shift").value & 63),
		target->word_size,
		.link = next.known ? next.value : object_offset(search->entry, "hash").value,
		.links_entries = next.known,
	};

	search->version = version;
	if (version == 6 && (!address || known_zero(object_number(hash))))
		return;
	if (!address || !hash.type || !search->entry.type)
		table_lacks_types(target, table, NULL);
	else if (!buckets_walk(target, buckets, add_neighbour, search))
		table_is_damaged(target, table, name, address);
}

void neighbours_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct neighbour_search search = { .snapshot = snapshot };

	if (!table_begin(&snapshot->neighbours.table))
		return;
	routes_read(snapshot);
	vec_each(hop, &snapshot->routes.gateways)
		remember(target->scope, &search.gateways, hop);
	vec_each(route, &snapshot->routes.defaults)
		remember(target->scope, &search.default_gateways, &route->hop);
	search.entry = object_at(target, NULL, "neighbour", 0);
	read_table(&search, "arp_tbl", 4);
	read_table(&search, "nd_tbl", 6);
}

const char *neighbour_state_name(const struct neighbour *neighbour)
{
	static const char *const names[] = { "NONE",   "INCOMPLETE", "REACHABLE",
					     "STALE",  "DELAY",	     "PROBE",
					     "FAILED", "NOARP",	     "PERMANENT" };

	return names[bit_length(neighbour->state)];
}

const char *neighbour_address(struct snapshot *snapshot, const struct neighbour *neighbour)
{
	struct target *target = snapshot->target;
	uint64_t at =
		object_get(object_at(target, NULL, "neighbour", neighbour->address), "ha").address;

	return target_uint(target, at, 8).value
		       ? hardware_address_read(
				 target, at,
				 field_read(target, neighbour->device->address, DEV_MAC_LENGTH)
					 .value)
		       : NULL;
}
