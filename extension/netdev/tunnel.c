// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tunnel.h"

#include <linux/if_ether.h>
#include <netinet/in.h>

#include "netdev/tables.h"
#include "util/text.h"

#define MAX_PEERS 1000000
#define BY_METADATA                                                                                \
	"it takes its endpoint from each packet's metadata, which a program or a route sets"

bool is_tunnel(const struct net_device *device)
{
	return text_in_list(device->driver, "vxlan geneve gre gretap ipip sit wireguard");
}

/* A sockaddr_in or a sockaddr_in6. No address if it is the unspecified one. */
static struct ip_address read_sockaddr(struct object either, const char *ipv4, const char *ipv6)
{
	bool is_ipv6 = target_uint(either.target, either.address, 2).value == FAMILY_IPV6;
	struct ip_address address = address_read(
		either.target, object_get(either, is_ipv6 ? ipv6 : ipv4).address, is_ipv6 ? 6 : 4);

	return address_is_any(&address) ? (struct ip_address){ 0 } : address;
}

static struct ip_address read_vxlan_address(struct object address)
{
	return read_sockaddr(address, "sin.sin_addr", "sin6.sin6_addr");
}

static struct ip_address read_ipv4(struct object address)
{
	return object_number(address).value ? address_read(address.target, address.address, 4)
					    : (struct ip_address){ 0 };
}

struct remote_search {
	struct object entry;
	const char *mac;
	/* The entries for that MAC, and for all others. */
	uint64_t own, fallback;
};

static bool note_vxlan_entry(void *context, uint64_t address)
{
	struct remote_search *search = context;

	search->entry.address = address;

	const char *mac = hardware_address_read(
		search->entry.target, object_pick(search->entry, "key.eth_addr eth_addr").address,
		ETH_ALEN);

	if (same_text(mac, search->mac))
		search->own = address;
	if (same_text(mac, "00:00:00:00:00:00"))
		search->fallback = address;
	return mac;
}

static void read_vxlan(struct object vxlan, const char *mac, struct tunnel *tunnel)
{
	struct target *target = vxlan.target;
	struct object heads = object_pick(vxlan, "fdb_list fdb_head"),
		      remote = object_get(vxlan, "default_dst");
	struct remote_search search = {
		module_object(target, "vxlan", "vxlan_xmit", "vxlan_fdb", 0), .mac = mac
	};
	struct buckets buckets = { heads.address, max_u64(object_count(heads), 1),
				   target->word_size,
				   .link = object_offset(search.entry, "fdb_node hlist").value };
	const uint64_t collects_metadata = 0x2000;

	tunnel->local = read_vxlan_address(object_pick(vxlan, "cfg.saddr saddr"));
	tunnel->local_port = object_port(object_pick(vxlan, "cfg.dst_port dst_port"));
	if (object_read(vxlan, "cfg.flags flags").value & collects_metadata)
		tunnel->problem = BY_METADATA;
	else if (!buckets_walk(target, buckets, note_vxlan_entry, &search))
		tunnel->problem = "its forwarding database is damaged";
	else if (!search.own && !search.fallback && mac)
		tunnel->refusal = scope_printf(target->scope,
					       "its forwarding database has no entry for %s", mac);
	search.entry.address = search.own ? search.own : search.fallback;

	struct object remotes = object_get(search.entry, "remotes");
	uint64_t first = object_read(remotes, "next").value;

	if (!first || first == remotes.address || first != object_read(remotes, "prev").value)
		return;
	remote.address = first - object_offset(remote, "list").value;
	tunnel->remote = read_vxlan_address(object_get(remote, "remote_ip"));
	tunnel->remote_port = object_port(object_get(remote, "remote_port"));
	tunnel->remote_port = tunnel->remote_port ? tunnel->remote_port : tunnel->local_port;
	tunnel->bound_to = (int32_t)object_read(remote, "remote_ifindex").value;
}

static void read_geneve(struct object geneve, struct tunnel *tunnel)
{
	struct object info = object_pick(geneve, "cfg.info info");
	const uint64_t is_ipv6 = 2;

	tunnel->local_port = tunnel->remote_port = object_port(object_get(info, "key.tp_dst"));
	if (object_read(geneve, "cfg.collect_md collect_md").value)
		tunnel->problem = BY_METADATA;
	else if (object_read(info, "mode").value & is_ipv6)
		tunnel->remote =
			address_read(geneve.target, object_get(info, "key.u.ipv6.dst").address, 6);
	else
		tunnel->remote = read_ipv4(object_get(info, "key.u.ipv4.dst"));
}

/* With no remote of its own, it sends to the route's gateway. */
static void read_ip_tunnel(struct object private, const struct ip_address *next_hop, bool is_ipip,
			   struct tunnel *tunnel)
{
	struct object header = object_get(private, "parms.iph");

	tunnel->protocol = (uint8_t)object_read(header, "protocol").value;
	tunnel->local = read_ipv4(object_get(header, "saddr"));
	tunnel->remote = read_ipv4(object_get(header, "daddr"));
	tunnel->bound_to = (int32_t)object_read(private, "parms.link").value;
	tunnel->mark = (uint32_t)object_read(private, "fwmark").value;
	if (object_read(private, "collect_md").value)
		tunnel->problem = BY_METADATA;
	else if (object_read(private, "encap.type").value)
		tunnel->problem = "its encapsulation in UDP is not modelled";
	else if (!tunnel->remote.version && is_ipip && next_hop->version == 4)
		tunnel->remote = *next_hop;
}

/* A node keeps its address as one number, or two, in the machine's own byte order. */
static struct ip_prefix read_allowed_ips(struct object node)
{
	uint64_t at = object_get(node, "bits").address;
	size_t width = object_read(node, "bitlen").value == 32 ? 4 : 8;
	struct ip_prefix prefix = { { .version = width == 4 ? 4 : 6 },
				    (uint8_t)min_u64(object_read(node, "cidr").value, 128) };

	for (size_t i = 0; i < (width == 4 ? 4 : 16); i++)
		prefix.address.bytes[i] =
			(uint8_t)(target_uint(node.target, at + i / width * width, width).value >>
				  8 * (width - 1 - i % width));
	return prefix;
}

static void read_wireguard(struct snapshot *snapshot, struct object device,
			   const struct ip_address *destination, struct tunnel *tunnel)
{
	struct target *target = snapshot->target;
	struct object peer = module_object(target, "wireguard", "wg_xmit", "wg_peer", 0);
	struct object node = module_object(target, "wireguard", "wg_xmit", "allowedips_node", 0);
	struct addresses peers = { 0 }, nodes = { 0 };
	bool whole = list_collect_at(target, object_get(device, "peer_list").address,
				     object_offset(peer, "peer_list").value, MAX_PEERS, &peers);
	uint64_t best = 0;
	int longest = -1;

	vec_each(entry, &peers) {
		peer.address = *entry;
		nodes.count = 0;
		whole &= list_collect_at(target, object_get(peer, "allowedips_list").address,
					 object_offset(node, "peer_list").value, MAX_PEERS, &nodes);
		vec_each(each, &nodes) {
			node.address = *each;

			struct ip_prefix allowed = read_allowed_ips(node);

			if (allowed.length > longest && prefix_has(&allowed, destination)) {
				longest = allowed.length;
				best = *entry;
			}
		}
	}
	peer.address = best;

	uint64_t handshake = object_read(peer, "walltime_last_handshake.tv_sec").value;

	tunnel->is_wireguard = true;
	tunnel->net = object_read(device, "creating_net").value;
	tunnel->mark = (uint32_t)object_read(device, "fwmark").value;
	tunnel->local_port = (uint16_t)object_read(device, "incoming_port").value;
	tunnel->remote =
		read_sockaddr(object_get(peer, "endpoint"), "addr4.sin_addr", "addr6.sin6_addr");
	tunnel->remote_port = object_port(object_get(peer, "endpoint.addr4.sin_port"));
	if (handshake && snapshot->wall.known)
		tunnel->handshake_age = elapsed(handshake * NS_PER_SEC, snapshot->wall.value);
	if (!whole)
		tunnel->problem = "its list of peers is damaged";
	else if (!best && destination->version)
		tunnel->refusal =
			scope_printf(target->scope, "no peer has %s among its allowed IPs",
				     format_address(destination).text);
	else if (best && !tunnel->remote.version)
		tunnel->refusal = "its peer has no endpoint";
}

struct tunnel tunnel_read(struct snapshot *snapshot, const struct net_device *device,
			  const struct ip_address *destination, const struct ip_address *next_hop,
			  const char *mac)
{
	static const struct kind {
		const char *driver, *module, *function, *type;
	} kinds[] = { { "vxlan", "vxlan", "vxlan_xmit", "vxlan_dev" },
		      { "geneve", "geneve", "geneve_xmit", "geneve_dev" },
		      { "wireguard", "wireguard", "wg_xmit", "wg_device" },
		      { NULL, "ip_tunnel", "ip_tunnel_xmit", "ip_tunnel" } };
	struct target *target = snapshot->target;
	const struct kind *kind = kinds;

	while (kind->driver && !same_text(kind->driver, device->driver))
		kind++;

	struct object private = module_object(target, kind->module, kind->function, kind->type,
					      device_private(target, device));
	struct tunnel tunnel = { .net = object_read(private, "net").value,
				 .protocol = IPPROTO_UDP,
				 .handshake_age = NO_TIME };

	if (!private.type)
		tunnel.problem = format_missing_types(target->scope, kind->module);
	else if (same_text(kind->driver, "vxlan"))
		read_vxlan(private, mac, &tunnel);
	else if (same_text(kind->driver, "geneve"))
		read_geneve(private, &tunnel);
	else if (kind->driver)
		read_wireguard(snapshot, private, destination, &tunnel);
	else
		read_ip_tunnel(private, next_hop, same_text(device->driver, "ipip"), &tunnel);
	if (!tunnel.problem && !tunnel.refusal &&
	    (!tunnel.remote.version || address_is_multicast(&tunnel.remote)))
		tunnel.problem = "it has no single endpoint for this packet";
	return tunnel;
}
