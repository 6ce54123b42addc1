// SPDX-License-Identifier: GPL-2.0-or-later
/* A qdisc that lets nothing through. One that is merely stuck belongs to its queue. */
#include "netdev/tc.h"
#include "path/walk.h"

static void enqueue(struct walk *walk)
{
	const struct net_device *device = walk->device;
	const struct qdisc *shown = NULL;
	struct truth drops = no(NULL);
	size_t dropping = 0;

	if (device->is_noqueue || !device->queues.count)
		return;
	vec_each(queue, &device->queues) {
		struct truth its = qdisc_drops_all(walk->snapshot, &queue->qdisc);

		dropping += surely(its);
		if (!shown || (possibly(its) && !surely(drops))) {
			shown = &queue->qdisc;
			drops = its;
		}
	}

	const char *text =
		words(walk, "%s on %s", shown && shown->kind ? shown->kind : "?", device->name);

	if (dropping == device->queues.count)
		hop_stops(walk, "qdisc", device, "%s: %s; %s packets dropped", text, drops.why,
			  format_number(shown->drops).text);
	else if (possibly(drops))
		hop_may_drop(walk, "qdisc", device, "%s%s: %s", text,
			     dropping ? ", on some of its queues" : "", drops.why);
	else
		hop_passes(walk, "qdisc", device, "%s", text);
}

STEP(AT_QDISC, enqueue, FILTERS);
