// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/datapath.h"

#include "netdev/tables.h"

struct datapath datapath_of(struct snapshot *snapshot, const struct net_device *port)
{
	struct target *target = snapshot->target;
	struct object vport =
		object_get(module_object(target, "openvswitch", "internal_dev_xmit", "internal_dev",
					 device_private(target, port)),
			   "vport");

	if (object_read(vport, "dev").value != port->address)
		return (struct datapath){ UNKNOWN, UNKNOWN };
	return (struct datapath){ object_read(vport, "dp.table.count"),
				  object_percpu_sum(object_get(vport, "dp.stats_percpu.n_lost")) };
}
