// SPDX-License-Identifier: GPL-2.0-or-later
/* A tunnel device, whose outer packet is then followed like one of the host's own. */
#include <netinet/in.h>

#include "netdev/tunnel.h"
#include "path/walk.h"

/* Fewer say nothing of a flow that has waited for seconds. */
#define MIN_BAD_CHECKSUMS 5

static void encapsulate(struct walk *walk)
{
	const struct net_device *device = walk->device;

	if (!is_tunnel(device))
		return;

	/* A request for a neighbour is a broadcast. */
	struct tunnel tunnel =
		tunnel_read(walk->snapshot, device, &walk->packet.tuple.dst, &walk->target.ip,
			    follows_arp(walk) ? NULL : walk->target.mac);
	const char *name = words(walk, "%s (%s)", device->name, device->driver);

	if (tunnel.problem || tunnel.refusal) {
		(tunnel.problem ? hop_may_divert
				: hop_stops)(walk, "tunnel", device, "%s: %s", name,
					     tunnel.problem ? tunnel.problem : tunnel.refusal);
		return;
	}

	const char *text =
		words(walk, "%s to %s", name,
		      (tunnel.remote_port ? format_endpoint(&tunnel.remote, tunnel.remote_port)
					  : format_address(&tunnel.remote))
			      .text);

	if (tunnel.is_wireguard)
		text = words(walk, "%s; %s", text,
			     tunnel.handshake_age == NO_TIME
				     ? "there has been no handshake"
				     : words(walk, "the last handshake was %s ago",
					     format_duration(tunnel.handshake_age).text));
	hop_passes(walk, "tunnel", device, "%s", text);
	walk->path->tunnel = walk->path->tunnel ? walk->path->tunnel : text;
	walk_encapsulate(
		walk,
		(struct encapsulation){ "tunnel", tunnel.net,
					.listens_on = tunnel.is_wireguard ? 0 : tunnel.local_port },
		device,
		(struct tuple){ tunnel.local, tunnel.remote,
				tunnel.is_wireguard ? tunnel.local_port : 0, tunnel.remote_port,
				tunnel.protocol, 0 });
	walk->bound_to = tunnel.bound_to;
	if (tunnel.is_wireguard || tunnel.mark)
		walk->packet.mark = ALL_KNOWN(tunnel.mark);
}

STEP(AT_XMIT, encapsulate, STEERS);

static uint64_t drops_of_port(const struct walk *walk)
{
	uint64_t drops = 0;

	vec_each(socket, &walk->snapshot->inet.all)
		if (!socket->is_tcp && socket->net == walk->net &&
		    socket->sport == walk->packet.tuple.dport)
			drops += socket->drops.value;
	return drops;
}

/* The counters have no date, so they explain only a flow that is known to wait. */
static void check_checksums(struct walk *walk, const struct net_device *device)
{
	const char *counter = walk->packet.version == 4 ? "UdpInCsumErrors" : "Udp6InCsumErrors";
	uint64_t drops = walk->packet.tuple.protocol == IPPROTO_UDP ? drops_of_port(walk) : 0;
	uint64_t errors = drops ? snmp_counter(walk->snapshot, walk->net, counter).value : 0;

	if (drops < MIN_BAD_CHECKSUMS || errors < drops)
		hop_passes(walk, "tunnel", device, "%s takes it", device->name);
	else
		(walk->query->is_way_silent ? hop_stops : hop_may_drop)(
			walk, "tunnel", device,
			"the socket of %s has dropped %" PRIu64
			" packets from %s or others, and %s is %" PRIu64
			": their outer checksums are wrong",
			device->name, drops, format_address(&walk->packet.tuple.src).text, counter,
			errors);
}

static void decapsulate(struct walk *walk)
{
	const struct encapsulation *tunnel = walk->tunnels.count ? vec_last(&walk->tunnels) : NULL;

	if (!tunnel || !tunnel->inner.device)
		return;
	if (walk->net != tunnel->net || walk->in->is_loopback) {
		hop_may_divert(walk, "tunnel", NULL,
			       "its other end is on this machine too, which is not modelled");
		return;
	}
	check_checksums(walk, tunnel->inner.device);
	if (has_ended(walk))
		return;
	walk->packet = tunnel->inner.packet;
	walk->target = tunnel->inner.target;
	walk->tunnels.count--;
	walk_receive(walk, tunnel->inner.device);
}

STEP(AT_DECAPSULATION, decapsulate, STEERS);
