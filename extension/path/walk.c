// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/walk.h"

static void add_hop(struct walk *walk, enum hop_state state, bool ends, const char *name,
		    const struct net_device *device, const char *format, va_list args)
{
	if (walk->is_scouting && state == HOP_PASSED)
		return;
	*(walk->is_scouting ? &walk->scouted : vec_push(walk->scope, &walk->path->hops)) =
		(struct hop){ name,
			      state,
			      walk->way,
			      device ? device->net : walk->net,
			      device,
			      scope_vprintf(walk->scope, format, args),
			      .is_link_layer =
				      walk->stage >= AT_LINK && walk->stage <= AT_IP_RECEIVE,
			      .ends_walk = ends && state == HOP_UNKNOWN };
}

#define HOP_FUNCTION(function, state, ends)                                                        \
	void function(struct walk *walk, const char *name, const struct net_device *device,        \
		      const char *format, ...)                                                     \
	{                                                                                          \
		va_list args;                                                                      \
                                                                                                   \
		va_start(args, format);                                                            \
		add_hop(walk, state, ends, name, device, format, args);                            \
		va_end(args);                                                                      \
		walk->next = (ends) ? AT_THE_END : walk->next;                                     \
	}

HOP_FUNCTION(hop_passes, HOP_PASSED, false)
HOP_FUNCTION(hop_stops, HOP_STOPPED, true)
HOP_FUNCTION(hop_may_drop, HOP_UNKNOWN, false)
HOP_FUNCTION(hop_may_divert, HOP_UNKNOWN, true)

void walk_transmit(struct walk *walk, const struct net_device *device)
{
	walk->device = device;
	walk->next = AT_LINK;
}

static void forget_entry(struct walk *walk)
{
	walk->ct = CT_INVALID;
	walk->tracked = NULL;
}

void walk_receive(struct walk *walk, const struct net_device *device)
{
	if (device->net != walk->net)
		walk->packet.mark = ALL_KNOWN(0);
	if (!device->is_loopback) {
		forget_entry(walk);
		walk->packet.is_encrypted = false;
	}
	walk->packet.is_local = false;
	walk->packet.uid = UNKNOWN;
	walk->net = device->net;
	walk->device = device;
	walk->next = AT_RX_RING;
}

struct arrival walk_answer(const struct walk *walk, const struct net_device *device)
{
	const struct packet *sent = &walk->packet;

	return (struct arrival){ { tuple_reversed(sent->tuple), sent->version,
				   .tcp = sent->tcp == TCP_SYN ? TCP_SYN_ACK : TCP_LATER,
				   .mark = ALL_KNOWN(0) },
				 device,
				 { sent->tuple.src, walk->out ? walk->out->link.mac : NULL,
				   walk->target.vlan, false } };
}

void walk_encapsulate(struct walk *walk, struct encapsulation tunnel,
		      const struct net_device *device, struct tuple outer)
{
	tunnel.inner = walk_answer(walk, device);
	*vec_push(walk->scope, &walk->tunnels) = tunnel;
	forget_entry(walk);
	walk->packet =
		(struct packet){ outer, outer.dst.version,
				 .mark = tunnel.net == walk->net ? walk->packet.mark : ALL_KNOWN(0),
				 .is_local = true, .is_encrypted = !device };
	walk->net = tunnel.net;
	walk->in = NULL;
	walk->bound_to = 0;
	walk->needs_source = !outer.src.version;
	walk->next = AT_OUTPUT_ROUTE;
}

size_t walk_choose(struct walk *walk, size_t count)
{
	if (count < 2 || walk->is_scouting)
		return 0;

	/* One choice too many stays at its first pick, and its count then tells that it did. */
	struct choice_made *choice = &walk->choices[min_u64(walk->choices_made++, MAX_CHOICES - 1)];

	choice->count = walk->choices_made > MAX_CHOICES ? SIZE_MAX : count;
	choice->hop = walk->path->hops.count;
	return min_u64(choice->taken, count - 1);
}

struct neighbour_key {
	const struct net_device *device;
	struct ip_address address;
	uint8_t padding[7];
};

const struct neighbour *walk_neighbour(struct walk *walk, const struct net_device *device,
				       const struct ip_address *address)
{
	struct paths *paths = walk->paths;
	struct neighbour_key wanted = { device, *address, { 0 } };

	if (!paths->neighbours.count) {
		vec_each(entry, &walk->snapshot->neighbours.all) {
			struct neighbour_key key = { entry->device, entry->ip, { 0 } };
			uint32_t id =
				intern(walk->scope, &paths->neighbour_keys, &key, sizeof(key));

			*vec_reach(walk->scope, &paths->neighbours, id) = entry;
		}
	}

	uint32_t id = intern_find(&paths->neighbour_keys, &wanted, sizeof(wanted));

	return vec_get(&paths->neighbours, id);
}

const struct link_address *address_on(const struct net_device *device,
				      const struct ip_address *address)
{
	vec_each(own, &device->link.addresses)
		if (same_address(&own->ip, address))
			return own;
	return NULL;
}

const struct net_device *device_with_address(const struct snapshot *snapshot, uint64_t net,
					     const struct ip_address *address)
{
	vec_each(device, &snapshot->devices->all)
		if (device->net == net && address_on(device, address))
			return device;
	return NULL;
}

const struct net_device *device_with_index(const struct snapshot *snapshot, uint64_t net,
					   int32_t ifindex)
{
	vec_each(device, &snapshot->devices->all)
		if (device->net == net && ifindex > 0 && device->ifindex.value == (uint64_t)ifindex)
			return device;
	return NULL;
}

const struct net_device *upper_of_kind(const struct net_device *device, const char *drivers)
{
	vec_each(upper, &device->uppers)
		if (text_in_list((*upper)->driver, drivers))
			return *upper;
	return NULL;
}
