// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the flow's local address is still one of the host's, and can be used. */
#include "netdev/ip_config.h"
#include "path/lookup.h"

static bool all_addresses_known(const struct walk *walk)
{
	vec_each(device, &walk->snapshot->devices->all)
		if (device->net == walk->net && !device->link.addresses_known)
			return false;
	return walk->snapshot->devices->complete;
}

static void check_own_address(struct walk *walk)
{
	const struct ip_address *address = &walk->packet.tuple.src;
	const struct net_device *owner = device_with_address(walk->snapshot, walk->net, address);
	const struct link_address *own = owner ? address_on(owner, address) : NULL;
	const char *text = words(walk, "%s", format_address(address).text);

	if (!address->version)
		return;
	if (own && (own->flags & IFA_F_DADFAILED))
		hop_stops(walk, "address", owner,
			  "%s on %s is dadfailed: another host answered for it", text, owner->name);
	else if (own && !address_is_usable(own))
		hop_may_drop(walk, "address", owner, "%s on %s is tentative", text, owner->name);
	else if (own)
		hop_passes(walk, "address", owner, "%s/%u is on %s", text, own->prefix,
			   owner->name);
	else if (address_type(walk, address).value == RTN_LOCAL)
		hop_passes(walk, "address", NULL, "%s has a local route", text);
	else if (walk->options.is_transparent)
		hop_may_divert(walk, "address", NULL,
			       "%s is another host's, and the socket is transparent", text);
	else if (!all_addresses_known(walk))
		hop_may_divert(walk, "address", NULL, "not all addresses could be read");
	else
		hop_stops(walk, "address", NULL, "no device has %s any more", text);
}

STEP(AT_ADDRESS, check_own_address, FILTERS);

static void receive_ip(struct walk *walk)
{
	const struct net_device *device = walk->device;
	const char *mac = walk->target.mac;
	bool is_misdirected = mac && device->link.mac && !device->is_loopback &&
			      !same_text(mac, device->link.mac);

	walk->in = device;
	if (walk->target.vlan.known)
		hop_may_divert(walk, "vlan", device, "%s has no device for VLAN %" PRIu64,
			       device->name, walk->target.vlan.value);
	else if (device->has_rx_handler && !upper_of_kind(device, "macvlan macvtap ipvlan"))
		hop_may_divert(
			walk, "link", device,
			"another device takes what %s receives, in a way that is not modelled",
			device->name);
	else if (is_misdirected && device->peer && walk->target.is_gateway &&
		 !address_on(device, &walk->target.ip))
		hop_stops(walk, "bridge", device,
			  "%s is a port of no bridge, and the frames are for %s, which is not its "
			  "address",
			  device->name, mac);
	else if (follows_arp(walk))
		walk->next = AT_THE_END;
	else if (is_misdirected)
		hop_may_drop(walk, "link", device,
			     "the frames are for %s, and %s has the address %s", mac, device->name,
			     device->link.mac);
	else if (!walk->is_scouting &&
		 ip_config_read(walk->snapshot, device, walk->packet.version).disabled)
		hop_stops(walk, "address", device, "IPv%u is off on %s", walk->packet.version,
			  device->name);
}

STEP(AT_IP_RECEIVE, receive_ip, STEERS);
