// SPDX-License-Identifier: GPL-2.0-or-later
/* What depends on each link, and when it fell. */
#include "evidence/log.h"
#include "evidence/parts.h"

#define MOST_UPPERS_VISITED 8192
/* Falls this close together belong to one episode. */
#define FLAP_GAP (600 * NS_PER_SEC)
#define FEWEST_FLAPS 4
/* A reset for a hang takes the link down this soon after the report. */
#define RESET_TIME (30 * NS_PER_SEC)

struct falls {
	uint64_t *items;
	size_t count, capacity;
};

static bool has_own_address(const struct net_device *device)
{
	vec_each(address, &device->link.addresses)
		if (address->ip.version == 4 || address->ip.bytes[0] != 0xfe)
			return true;
	return false;
}

static void find_dependants(const struct evidence *evidence, struct device_evidence *device)
{
	const struct net_device *stack[MOST_UPPERS_VISITED];
	struct link_evidence *link = &device->link;
	size_t count = 0;

	stack[count++] = device->state;
	for (size_t i = 0; i < count; i++) {
		const struct net_device *each = stack[i];

		link->carries_default_route |= evidence_of(evidence, each)->has_default_route;
		/* A bridge or a switch serves its other ports, with no address of its own. */
		link->is_needed |=
			has_own_address(each) || (i && !each->link.bond && each->lowers.count > 1);
		vec_each(upper, &each->uppers) {
			if (!i && (*upper)->link.bond)
				link->bond = *upper;
			if (count < MOST_UPPERS_VISITED && (*upper)->up.value)
				stack[count++] = *upper;
		}
	}
	link->is_needed |= link->carries_default_route;
}

static void add_fall(const struct evidence *evidence, const struct device_evidence *device,
		     struct falls *falls, uint64_t time)
{
	if (!log_first(&device->log, HANG_LINES, elapsed(RESET_TIME, time), time))
		*vec_push(evidence->scope, falls) = time;
}

static void falls_in_own_log(const struct evidence *evidence, struct device_evidence *device,
			     struct falls *falls)
{
	bool is_up = false;

	vec_each(entry, &device->log) {
		const struct logged *line = *entry;

		if (line->kind == LOG_LINK_DOWN && is_up)
			add_fall(evidence, device, falls, line->time);
		/* A driver may repeat itself, or say so before it first has a link. */
		if (line->kind == LOG_LINK_DOWN && (is_up || device->link.lost_at == NO_TIME))
			device->link.lost_at = line->time;
		if (line->kind == LOG_LINK_UP)
			device->link.lost_at = NO_TIME;
		if (LOGGED(line->kind) & LINK_LINES)
			is_up = line->kind == LOG_LINK_UP;
		device->link.has_worked |= is_up;
	}
}

/* Some drivers log nothing of their link, but the bond above them does. */
static void falls_in_bond_log(const struct evidence *evidence, struct device_evidence *device,
			      struct falls *falls)
{
	vec_each(entry, &evidence_of(evidence, device->link.bond)->log)
		if ((*entry)->kind == LOG_PORT_DOWN &&
		    text_has_word((*entry)->text, device->state->name)) {
			add_fall(evidence, device, falls, (*entry)->time);
			device->link.lost_at = (*entry)->time;
		}
}

static void falls_in_counters(const struct evidence *evidence, struct device_evidence *device,
			      struct falls *falls)
{
	/* Backwards from the dump the changes alternate, which tells the falls from the returns. */
	uint64_t left = 0;

	vec_each(step, &device->counters)
		left += min_u64(step->carrier_changes, UINT8_MAX);
	vec_each(step, &device->counters)
		for (uint64_t i = min_u64(step->carrier_changes, UINT8_MAX); i--;)
			if (--left % 2 == device->state->carrier.value) {
				add_fall(evidence, device, falls, step->time);
				device->link.lost_at = step->time;
			}
}

static void add_flapping(struct evidence *evidence, struct device_evidence *device,
			 enum source source, const uint64_t *falls, size_t count)
{
	if (count < FEWEST_FLAPS)
		return;

	uint64_t first = falls[0], last = falls[count - 1];
	bool goes_on = elapsed(last, evidence->end) <=
		       3 * (last - first) / (count - 1) + evidence->thresholds.stall;
	struct episode *episode = scope_new(evidence->scope, struct episode);

	device->has_flapped |= is_recent(evidence, last);
	*episode = (struct episode){ .began = exactly(first),
				     .last = goes_on ? evidence->end : last,
				     .until = goes_on ? NO_TIME : last,
				     .duration = last - first,
				     .ending = goes_on ? ONGOING : OVER,
				     .sources = SOURCE(source) };
	facts_add(evidence->scope, &episode->facts, source, "the link fell %zu times from %s to %s",
		  count, say_time(first).text, say_time(last).text);
	*vec_push(evidence->scope, &evidence->subjects) =
		(struct subject){ ON_FLAPPING, device, .episode = episode, .count = count };
}

static void take_falls(struct evidence *evidence, struct device_evidence *device)
{
	struct falls falls = { 0 };
	enum source source = FROM_LOG;
	size_t first = 0;

	falls_in_own_log(evidence, device, &falls);
	if (!device->link.has_worked && device->link.bond)
		falls_in_bond_log(evidence, device, &falls);
	if (!device->link.has_worked && !falls.count) {
		source = FROM_RECORDER;
		falls_in_counters(evidence, device, &falls);
	}
	for (size_t i = 0; i < falls.count; i++) {
		device->link.recent_falls += is_recent(evidence, falls.items[i]);
		if (i + 1 < falls.count && falls.items[i + 1] - falls.items[i] <= FLAP_GAP)
			continue;
		add_flapping(evidence, device, source, falls.items + first, i + 1 - first);
		first = i + 1;
	}
	device->link.has_worked |= falls.count > 0;
	scope_free(evidence->scope, falls.items);
}

void links_collect(struct evidence *evidence, struct device_evidence *device)
{
	const struct net_device *state = device->state;
	struct link_evidence *link = &device->link;

	link->lost_at = link->unused_for = NO_TIME;
	if (!has_link(state))
		return;
	find_dependants(evidence, device);
	take_falls(evidence, device);
	vec_each(queue, &state->queues)
		link->unused_for = min_u64(link->unused_for,
					   age_before_panic(evidence, queue->trans_start_age));
	link->has_worked |= link->unused_for != NO_TIME || state->link.carrier_ups.value;
	if (state->carrier.value)
		link->lost_at = NO_TIME;
}
