// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/holds_up.h"

#include "diagnose/describe.h"

struct question {
	struct scope *scope;
	const struct net_device *device;
	int32_t queue;
	bool receiving;
	struct truth holds;
};

static void consider(struct question *question, const struct finding *finding)
{
	const struct net_device *device = question->device;
	bool is_about_it = finding->at.device == device,
	     is_tap = device->hardware.traits & SOFTWARE_RINGS;
	bool only_sending = finding->layer == LAYER_TX_RING || finding->layer == LAYER_QDISC ||
			    finding->layer == LAYER_SOCKET;
	bool names_queue = finding->at.queue != NO_INDEX && device->queues.count > 1;

	vec_each(other, &finding->also_on)
		is_about_it |= *other == device;
	if (!is_about_it || finding->episode.ending != ONGOING ||
	    finding->layer > (is_tap ? LAYER_SOCKET : LAYER_RX_RING) ||
	    (question->receiving ? only_sending : finding->layer == LAYER_RX_RING) ||
	    surely(question->holds) ||
	    (names_queue && question->queue != NO_INDEX && question->queue != finding->at.queue))
		return;

	const char *text = scope_printf(question->scope, "%s on %s", finding->id,
					finding_headline(question->scope, finding));

	if (finding->is_doubt)
		question->holds = unsure(
			scope_printf(question->scope, "%s: %s", device->name, finding->summary));
	else if (names_queue && question->queue == NO_INDEX)
		question->holds = unsure(
			scope_printf(question->scope,
				     "%s; whether this flow uses that queue is not known", text));
	else
		question->holds = finding->layer == LAYER_LINK_FLAPPING ? unsure(text) : yes(text);
}

struct truth device_holds_up(const void *context, const struct net_device *device, int32_t queue,
			     bool receiving)
{
	const struct diagnosis *diagnosis = context;
	struct scope *scope = diagnosis->host->scope;
	const char *name = format_device(scope, device);
	struct question question = {
		scope, device, queue, receiving,
		no(receiving ? scope_printf(scope, "%s shows no stall in receiving", name)
		   : queue == NO_INDEX
			   ? scope_printf(scope, "no queue of %s is stalled", name)
			   : scope_printf(scope, "%s txq %d is not stalled", name, queue))
	};

	vec_each(entry, &diagnosis->unchecked)
		if (same_text(entry->id, receiving ? "rx-stalled" : "tx-not-completing") &&
		    lines_contain(&entry->devices, name))
			question.holds = unsure(scope_printf(scope, "%s: %s", name, entry->why));
	vec_each(suspect, &diagnosis->suspects)
		consider(&question, *suspect);
	vec_each(cause, &diagnosis->findings) {
		consider(&question, *cause);
		vec_each(effect, &(*cause)->consequences)
			consider(&question, *effect);
	}
	return question.holds;
}
