// SPDX-License-Identifier: GPL-2.0-or-later
/* Open vSwitch. Its datapath only caches flows, and ovs-vswitchd decides about all others. */
#include "path/walk.h"

static void enter_datapath(struct walk *walk)
{
	hop_may_divert(walk, "openvswitch", walk->device,
		       "%s is a port of Open vSwitch, whose flows and upcalls to ovs-vswitchd are "
		       "not evaluated",
		       walk->device->name);
}

static void send_by_internal_port(struct walk *walk)
{
	if (same_text(walk->device->driver, "openvswitch"))
		enter_datapath(walk);
}

static void take_from_port(struct walk *walk)
{
	if (upper_of_kind(walk->device, "openvswitch") &&
	    !same_text(walk->device->driver, "openvswitch"))
		enter_datapath(walk);
}

STEP(AT_XMIT, send_by_internal_port, STEERS);
STEP(AT_RX_HANDLER, take_from_port, STEERS);
