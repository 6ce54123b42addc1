// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/carrier.h"

/* Each of these three returns the time of the last loss, or NO_TIME. */
static uint64_t losses_in_own_log(const struct host *host, struct host_device *device)
{
	uint64_t lost_at = NO_TIME;
	bool is_up = false;

	vec_each(entry, &device->log) {
		const struct logged *line = *entry;

		if (line->kind == LOG_LINK_UP) {
			device->carrier.had_carrier = is_up = true;
			lost_at = NO_TIME;
		}
		/* A driver may repeat itself, or say so before it first has a link. */
		if (line->kind != LOG_LINK_DOWN || lost_at != NO_TIME)
			continue;
		if (is_up)
			*vec_push(host->scope, &device->carrier.losses) = line->time;
		lost_at = line->time;
		is_up = false;
	}
	return lost_at;
}

/* Some drivers log nothing of their link, but the bond above them does. */
static uint64_t losses_in_bond_log(const struct host *host, struct host_device *device)
{
	uint64_t lost_at = NO_TIME;

	vec_each(upper, &device->state->uppers)
		vec_each(line, &host_device(host, *upper)->log)
			if ((*line)->kind == LOG_PORT_DOWN &&
			    text_has_word((*line)->text, device->state->name))
				lost_at = *vec_push(host->scope, &device->carrier.losses) =
					(*line)->time;
	return lost_at;
}

/* Backwards from the dump the changes alternate, which tells the losses from the returns. */
static uint64_t losses_in_counters(const struct host *host, struct host_device *device)
{
	uint64_t left = 0, lost_at = NO_TIME;

	vec_each(step, &device->counters)
		left += min_u64(step->carrier_changes, UINT8_MAX);
	vec_each(step, &device->counters)
		for (uint64_t i = min_u64(step->carrier_changes, UINT8_MAX); i--;)
			if (--left % 2 == device->state->carrier.value)
				lost_at = *vec_push(host->scope, &device->carrier.losses) =
					step->time;
	device->carrier.from_recorder = true;
	return lost_at;
}

void carrier_collect(const struct host *host, struct host_device *device)
{
	struct carrier_history *carrier = &device->carrier;
	const struct net_device *state = device->state;
	uint64_t lost_at = NO_TIME;

	if (device_has_link(state)) {
		lost_at = losses_in_own_log(host, device);
		if (!carrier->had_carrier)
			lost_at = known_max(lost_at, losses_in_bond_log(host, device));
		if (!carrier->had_carrier && !carrier->losses.count)
			lost_at = known_max(lost_at, losses_in_counters(host, device));
	}
	carrier->had_carrier |=
		carrier->losses.count || state->link.carrier_ups.value || state->carrier.value;
	carrier->down_for = age_of(host, state->carrier.value ? NO_TIME : lost_at);
}
