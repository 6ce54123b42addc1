// SPDX-License-Identifier: GPL-2.0-or-later
/* What shows that a device has stopped sending, or has not, when no packet has a date. */
#pragma once

#include "analysis/host.h"

/*
 * A device that works on after the CPUs stop empties its rings before they are saved. So whatever
 * it has still not begun to finish is stuck. `ring` may be NULL.
 */
bool ring_was_left_unfinished(const struct host *host, const struct net_device *device,
			      const struct ring *ring);

/* The rest is for a driver with neither BQL nor a reader. */

/* Whether an acknowledgement or a neighbour's answer followed the device's last send. */
bool last_send_was_answered(const struct host *host, const struct host_device *device);
/* One that is still charged for packets which only the driver can have had for so long; or NULL. */
const struct inet_socket *socket_waiting_for_driver(const struct host *host,
						    const struct host_device *device);
