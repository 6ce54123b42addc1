// SPDX-License-Identifier: GPL-2.0-or-later
/* A bridge: the states of its ports, and where it has learned the next hop's address. */
#include <netinet/in.h>

#include <linux/if_bridge.h>
#include <linux/netfilter.h>

#include "netdev/bridge.h"
#include "netfilter/hooks.h"
#include "path/firewall.h"

struct crossing {
	struct walk *walk;
	const struct net_device *device;
	const struct bridge *bridge;
	/* NULL for a frame that the bridge itself sends. */
	const struct bridge_port *from;
};

static const struct bridge_port *port_of(const struct bridge *bridge,
					 const struct net_device *device)
{
	vec_each(port, &bridge->ports)
		if (port->device == device)
			return port;
	return NULL;
}

/* A port with no link is disabled for that reason, and its own hop says so. */
static bool refuses(const struct crossing *crossing, const struct bridge_port *port)
{
	static const char *const states[] = { "disabled", "listening", "learning", "forwarding",
					      "blocking" };

	if (port->state.value == BR_STATE_FORWARDING || !device_should_work(port->device))
		return false;
	hop_stops(crossing->walk, "bridge", port->device, "%s is in state %s on %s%s",
		  port->device->name,
		  port->state.value < COUNT_OF(states) ? states[port->state.value] : "?",
		  crossing->device->name, crossing->bridge->has_stp ? ", which runs STP" : "");
	return true;
}

static bool is_tap(const struct net_device *device)
{
	return (device->hardware.traits & SOFTWARE_RINGS) || same_text(device->driver, "tun");
}

/* The bridge floods the frame, and what matters is the copy that can reach the next hop. */
static const struct net_device *flood(const struct crossing *crossing)
{
	struct walk *walk = crossing->walk;
	const struct bridge_port *uplink = NULL;
	size_t forwarding = 0, taps = 0;

	if (crossing->from &&
	    device_with_address(walk->snapshot, crossing->device->net, &walk->target.ip))
		return crossing->device;
	vec_each(port, &crossing->bridge->ports) {
		if (!port->device)
			continue;

		const struct net_device *peer = port->device->peer;

		if (peer && address_on(peer, &walk->target.ip))
			return port->device;
		taps += is_tap(port->device);
		if (port == crossing->from || is_tap(port->device) || (peer && !peer->uppers.count))
			continue;
		forwarding += port->state.value == BR_STATE_FORWARDING;
		if (!uplink || port->state.value == BR_STATE_FORWARDING)
			uplink = port;
	}
	if (uplink && forwarding <= 1 && (!taps || walk->target.is_gateway))
		return uplink->device;
	if (!uplink && !taps && walk->target.is_gateway)
		hop_stops(walk, "bridge", crossing->device, "no port of %s leads to the gateway",
			  crossing->device->name);
	else if (follows_arp(walk))
		walk->next = AT_THE_END;
	else
		hop_may_divert(walk, "bridge", crossing->device, "%s has not learned where %s is",
			       crossing->device->name, format_address(&walk->target.ip).text);
	return NULL;
}

/* br_netfilter hands a bridged packet to IP's hooks, and routes it if DNAT has changed its way. */
static bool call_firewall(const struct crossing *crossing)
{
	struct walk *walk = crossing->walk;
	struct ip_address before = walk->packet.tuple.dst;

	if (!crossing->from || !crossing->bridge->calls_firewall[walk->packet.version == 6] ||
	    follows_arp(walk) || walk->target.vlan.known)
		return true;
	walk->in = walk->out = crossing->device;
	firewall_run(walk, NF_INET_PRE_ROUTING);
	if (!has_ended(walk) && !same_address(&before, &walk->packet.tuple.dst)) {
		walk->next = AT_INPUT_ROUTE;
		return false;
	}
	for (unsigned hook = NF_INET_FORWARD; hook <= NF_INET_POST_ROUTING && !has_ended(walk);
	     hook += 2)
		firewall_run(walk, hook);
	return !has_ended(walk);
}

static void forward_to(const struct crossing *crossing, const struct bridge_port *to)
{
	struct walk *walk = crossing->walk;
	const struct bridge_port *from = crossing->from;
	const char *name = crossing->device->name;

	if (from && (from == to ? !from->is_hairpin : from->is_isolated && to->is_isolated)) {
		hop_stops(walk, "bridge", to->device,
			  from == to ? "%s would send it back by %s, where hairpin mode is off"
				     : "on %s, both %s and the sender's port are isolated",
			  name, to->device->name);
	} else if ((walk->is_scouting || !refuses(crossing, to)) && call_firewall(crossing)) {
		hop_passes(walk, "bridge", crossing->device, "%s sends it by %s", name,
			   to->device->name);
		walk_transmit(walk, to->device);
	}
}

static void cross(struct walk *walk, const struct net_device *device, const struct net_device *port)
{
	const struct bridge *bridge = bridge_of(walk->snapshot, device);
	struct crossing crossing = { walk, device, bridge, port_of(bridge, port) };

	if (!bridge->table.known || bridge->table.damaged || (port && !crossing.from)) {
		hop_may_divert(walk, "bridge", device, "%s: %s", device->name,
			       bridge->table.problem ? bridge->table.problem : "it is damaged");
		return;
	}
	if (port && !walk->is_scouting && refuses(&crossing, crossing.from))
		return;
	if (!walk->is_scouting &&
	    (bridge->filters_vlans || nf_filters_bridges(walk->snapshot, device->net))) {
		hop_may_divert(
			walk, "bridge", device, "%s: %s not evaluated", device->name,
			bridge->filters_vlans
				? "its VLAN filter is"
				: "the rules of nftables' bridge family, or of ebtables, are");
		return;
	}

	const struct net_device *to = port && same_text(walk->target.mac, device->link.mac)
					      ? device
					      : bridge_lookup(bridge, walk->target.mac);

	to = to && (port || to != device) ? to : flood(&crossing);
	if (port && to == device) {
		hop_passes(walk, "bridge", device, "%s takes it from %s", device->name, port->name);
		walk->target.mac = NULL;
		walk_receive(walk, device);
	} else if (to && port_of(bridge, to)) {
		forward_to(&crossing, port_of(bridge, to));
	} else if (to) {
		hop_may_divert(walk, "bridge", device,
			       "%s has learned it on %s, which is not its port", device->name,
			       to->name);
	}
}

static void send_by_bridge(struct walk *walk)
{
	if (same_text(walk->device->driver, "bridge"))
		cross(walk, walk->device, NULL);
}

static void take_from_port(struct walk *walk)
{
	const struct net_device *bridge = upper_of_kind(walk->device, "bridge");

	if (bridge)
		cross(walk, bridge, walk->device);
}

STEP(AT_XMIT, send_by_bridge, STEERS);
STEP(AT_RX_HANDLER, take_from_port, STEERS);
