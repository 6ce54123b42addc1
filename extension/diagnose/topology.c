// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/topology.h"

#include "netdev/tunnel.h"

/* A prefix length is a tag too, so these begin above 128. */
enum {
	TAG_OWNER = 129,
	TAG_SHARED,
	TAG_DEFAULT_ROUTE,
	TAG_GATEWAY
};

struct key {
	uint64_t owner;
	struct ip_address address;
	uint8_t tag, padding[6];
};

static struct key key_of(uint64_t owner, const struct ip_address *address, uint8_t tag)
{
	return (struct key){ owner, address ? *address : (struct ip_address){ 0 }, tag, { 0 } };
}

const void **address_map_slot(struct scope *scope, struct address_map *map, uint64_t owner,
			      const struct ip_address *address, uint8_t tag)
{
	struct key key = key_of(owner, address, tag);
	uint32_t id = intern(scope, &map->keys, &key, sizeof(key));

	return vec_reach(scope, &map->values, id);
}

const void *address_map_get(const struct address_map *map, uint64_t owner,
			    const struct ip_address *address, uint8_t tag)
{
	struct key key = key_of(owner, address, tag);
	uint32_t id = intern_find(&map->keys, &key, sizeof(key));

	return vec_get(&map->values, id);
}

/* Keeps the first value of a key, and returns whether this is the one. */
static bool put_first(struct topology *topology, uint64_t owner, struct ip_address address,
		      uint8_t tag, const void *value)
{
	const void **slot =
		address_map_slot(topology->host->scope, &topology->map, owner, &address, tag);

	return !*slot && (*slot = value);
}

static void add_address(struct topology *topology, const struct net_device *device,
			const struct link_address *own)
{
	put_first(topology, device->net, own->ip, TAG_OWNER, device);
	if (!put_first(topology, 0, own->ip, TAG_OWNER, device))
		put_first(topology, 0, own->ip, TAG_SHARED, device);
	if (known_zero(device->up))
		return;
	put_first(topology, device->net, address_masked(own->ip, own->prefix), own->prefix, device);
	topology->has_prefix[own->ip.version == 6][own->prefix] = true;
}

static void add_default_route(struct topology *topology, const struct default_route *route)
{
	struct ip_address any = { route->version, { 0 } };
	const void **slot = address_map_slot(topology->host->scope, &topology->map, route->net,
					     &any, TAG_DEFAULT_ROUTE);
	const struct default_route *best = *slot;
	bool is_main = route->table == MAIN_TABLE;

	if (!best ||
	    (is_main == (best->table == MAIN_TABLE) ? route->metric < best->metric : is_main))
		*slot = route;
}

static void add_gateway(struct topology *topology, const struct next_hop *hop)
{
	if (hop->device && hop->gateway.version)
		put_first(topology, hop->device->address,
			  (struct ip_address){ hop->gateway.version, { 0 } }, TAG_GATEWAY, hop);
}

const struct topology *topology_find(const struct host *host)
{
	struct topology *topology = scope_new(host->scope, struct topology);
	const struct routes *routes = &host->state->routes;

	topology->host = host;
	vec_each(device, &host->state->devices->all)
		vec_each(own, &device->link.addresses)
			add_address(topology, device, own);
	vec_each(route, &routes->defaults) {
		if (route->hop.device && !route->hop.dead)
			add_default_route(topology, route);
		add_gateway(topology, &route->hop);
	}
	vec_each(hop, &routes->gateways)
		add_gateway(topology, hop);
	return topology;
}

const struct net_device *topology_owner(const struct topology *topology, uint64_t net,
					const struct ip_address *address)
{
	return address_map_get(&topology->map, net, address, TAG_SHARED)
		       ? NULL
		       : address_map_get(&topology->map, net, address, TAG_OWNER);
}

const struct default_route *topology_default_route(const struct topology *topology, uint64_t net,
						   uint8_t version)
{
	return address_map_get(&topology->map, net, &(struct ip_address){ version, { 0 } },
			       TAG_DEFAULT_ROUTE);
}

struct next_hop topology_next_hop(const struct topology *topology, uint64_t net,
				  const struct net_device *device, const struct ip_address *peer)
{
	const struct default_route *route = topology_default_route(topology, net, peer->version);

	for (uint8_t prefix = 128; prefix; prefix--) {
		if (!topology->has_prefix[peer->version == 6][prefix])
			continue;

		struct ip_address subnet = address_masked(*peer, prefix);
		const struct net_device *on_link =
			address_map_get(&topology->map, net, &subnet, prefix);

		if (on_link)
			return (struct next_hop){ .device = on_link };
	}
	if (route && (!device || route->hop.device == device))
		return route->hop;

	const struct next_hop *hop =
		device ? address_map_get(&topology->map, device->address,
					 &(struct ip_address){ peer->version, { 0 } }, TAG_GATEWAY)
		       : NULL;

	return hop ? *hop : (struct next_hop){ .device = device };
}

bool topology_is_host_route(const struct topology *topology, const struct net_device *device)
{
	for (uint8_t version = 4; version <= 6; version += 2) {
		const struct default_route *route = topology_default_route(
			topology, topology->host->state->devices->host_net, version);

		if (route && route->hop.device == device)
			return true;
	}
	return false;
}

bool topology_is_internal(const struct topology *topology, const struct net_device *device)
{
	bool is_tap = (device->hardware.traits & SOFTWARE_RINGS) && device->link.mac;

	return !topology_is_host_route(topology, device) &&
	       (device->is_loopback || device->peer || is_tap ||
		(device->lowers.count && !host_device(topology->host, device)->is_on_wire));
}

bool topology_is_tunnel(const struct net_device *device)
{
	return is_tunnel(device) ||
	       ((device->hardware.traits & SOFTWARE_RINGS) && !device->link.mac);
}

bool has_usable_address(const struct net_device *device, uint8_t version)
{
	vec_each(own, &device->link.addresses)
		if ((!version || own->ip.version == version) && address_is_usable(own) &&
		    !address_is_link_local(&own->ip))
			return true;
	return false;
}

bool topology_has_working_nic(const struct topology *topology, uint64_t net)
{
	vec_each(device, &topology->host->state->devices->all)
		if (device->net == net && device->bus_address && device_should_work(device))
			return true;
	return false;
}
