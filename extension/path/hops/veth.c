// SPDX-License-Identifier: GPL-2.0-or-later
/* A veth pair, which usually leads into another namespace. */
#include "path/walk.h"

static void cross(struct walk *walk)
{
	const struct net_device *device = walk->device, *peer = device->peer;

	if (!peer || !same_text(device->driver, "veth"))
		return;
	hop_passes(walk, "veth", device, "from %s to %s%s", device->name, peer->name,
		   peer->net == device->net ? ""
		   : peer->net == walk->snapshot->devices->host_net
			   ? " of the host"
			   : words(walk, " in netns %s", format_number(peer->namespace).text));
	walk_receive(walk, peer);
}

STEP(AT_XMIT, cross, STEERS);
