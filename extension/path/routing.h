// SPDX-License-Identifier: GPL-2.0-or-later
/* Routing a packet of the host's own, which the firewall may have to do again. */
#pragma once

#include "path/lookup.h"

/* Adds the hops `rule` and `route`, and sets the device and the next hop. False if the walk ends.
 */
bool route_packet(struct walk *walk, struct route_question question);
