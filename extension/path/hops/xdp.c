// SPDX-License-Identifier: GPL-2.0-or-later
/* An XDP program. It is not run, but its driver may have counted what it did. */
#include "netdev/programs.h"
#include "path/walk.h"

/* Fewer could all have been meant to be dropped. */
#define MIN_ALL_DROPPED 10

static void run_xdp(struct walk *walk)
{
	const struct net_device *device = walk->device;
	const struct hardware *hardware = &device->hardware;
	const char *program = xdp_program(walk->snapshot->target, device);

	if (!program)
		return;
	if (hardware->xdp_drops.value >= MIN_ALL_DROPPED &&
	    hardware->xdp_drops.value == hardware->xdp_packets.value)
		hop_stops(walk, "xdp", device,
			  "the program %s on %s has dropped all %" PRIu64
			  " packets that it has seen",
			  program, device->name, hardware->xdp_drops.value);
	else
		hop_may_divert(
			walk, "xdp", device, "the program %s on %s is not evaluated%s", program,
			device->name,
			hardware->xdp_packets.known
				? words(walk, "; it has dropped %" PRIu64 " of %" PRIu64 " packets",
					hardware->xdp_drops.value, hardware->xdp_packets.value)
				: "");
}

STEP(AT_XDP, run_xdp, FILTERS);
