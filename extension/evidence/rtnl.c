// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/drivers.h"
#include "evidence/parts.h"

/* The core's ways to stop a device, and a driver's own by what they are usually called. */
static bool stops_device(const struct net_device *device, const char *function)
{
	static const char *const parts[] = { "reset",	"reinit", "tx_timeout",
					     "recover", "_down",  "_close" };

	if (starts_with(function, "napi_disable") ||
	    text_in_list(function, "dev_close dev_close_many __dev_close_many netif_close_many") ||
	    driver_is_reset_function(device, function))
		return true;
	if (!device->driver || !starts_with(function, device->driver))
		return false;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strstr(function, parts[i]))
			return true;
	return false;
}

void rtnl_collect(struct evidence *evidence)
{
	const struct rtnl *rtnl = &evidence->snapshot->rtnl;
	uint64_t held = rtnl->owner.address ? rtnl->owner.idle_for : NO_TIME;

	vec_each(waiter, &rtnl->waiters)
		held = known_max(held, waiter->idle_for);
	evidence->rtnl_held_for = age_before_panic(evidence, held);
	vec_each(function, &rtnl->functions)
		if (rtnl->device && !evidence->rtnl_stopping &&
		    stops_device(rtnl->device, *function))
			evidence->rtnl_stopping = *function;
}
