// SPDX-License-Identifier: GPL-2.0-or-later
/* Devices that cannot go. The kernel says so every 10 s, and the waiting task has the device. */
#include "evidence/log.h"
#include "evidence/parts.h"

#define WAITING_FOR "unregister_netdevice: waiting for "
#define USAGE_COUNT "Usage count = "
/* The default of net.core.netdev_unregister_timeout_secs, and how many lines may be missed. */
#define REPORT_PERIOD (10 * NS_PER_SEC)
#define REPORT_GAP (3 * REPORT_PERIOD)
#define MOST_RUNS 1024

struct run {
	const char *name;
	const struct logged *first, *last;
};

struct runs {
	struct run *items;
	size_t count, capacity;
};

bool is_departure_complaint(const char *text)
{
	return starts_with(text, WAITING_FOR);
}

const char *log_departing_name(struct scope *scope, const char *text)
{
	if (!is_departure_complaint(text))
		return NULL;
	text += strlen(WAITING_FOR);
	return scope_printf(scope, "%.*s", (int)strcspn(text, " "), text);
}

static void add_line(struct evidence *evidence, struct runs *runs, const struct logged *line)
{
	const char *name = log_departing_name(evidence->scope, line->text);

	for (size_t i = runs->count; i-- && runs->count - i <= MOST_RUNS;) {
		struct run *run = &runs->items[i];

		if (line->time - run->last->time <= REPORT_GAP && same_text(run->name, name)) {
			run->last = line;
			return;
		}
	}
	*vec_push(evidence->scope, runs) = (struct run){ name, line, line };
}

static struct departure *add_departure(struct evidence *evidence, const struct episode *episode)
{
	struct departure *departure = scope_new(evidence->scope, struct departure);

	*vec_push(evidence->scope, &evidence->subjects) = (struct subject){ .kind = ON_DEPARTURE,
									    .departure = departure,
									    .episode = episode };
	return departure;
}

static void take_state(struct departure *departure, const struct leaving_device *state)
{
	departure->device = &state->device;
	departure->waiter = &state->waiter;
	if (state->references.known)
		departure->references = state->references;
}

static void take_run(struct evidence *evidence, const struct run *run, struct map *taken)
{
	struct scope *scope = evidence->scope;
	struct episode *episode = scope_new(scope, struct episode);
	struct departure *departure = add_departure(evidence, episode);
	const char *count = strstr(run->last->text, USAGE_COUNT);
	uint64_t quiet_for = elapsed(run->last->time, evidence->end);
	struct net_device *named = scope_new(scope, struct net_device);

	*named = (struct net_device){ .name = run->name, .unregistered = true };
	departure->device = named;
	if (count)
		departure->references = known(strtoul(count + strlen(USAGE_COUNT), NULL, 10));
	vec_each(state, &evidence->snapshot->leaving.devices)
		if (quiet_for <= REPORT_GAP && !departure->waiter &&
		    same_text(state->device.name, run->name) &&
		    map_mark(scope, taken, state->device.address))
			take_state(departure, state);

	enum ending ending = departure->waiter	       ? ONGOING
			     : quiet_for <= REPORT_GAP ? END_UNKNOWN
						       : OVER;

	*episode =
		(struct episode){ .began = { elapsed(REPORT_PERIOD, run->first->time), NS_PER_SEC },
				  .maybe_earlier = true,
				  .last = ending == ONGOING ? evidence->end : run->last->time,
				  .until = NO_TIME,
				  .ending = ending,
				  .sources = SOURCE(FROM_LOG) };
	episode->duration = elapsed(episode->began.time, episode->last);
	facts_add(scope, &episode->facts, FROM_LOG, "%s", say_logged(scope, run->last));
}

void departures_collect(struct evidence *evidence)
{
	struct runs runs = { 0 };
	struct map taken = { 0 };

	vec_each(line, &evidence->machine_log)
		if ((*line)->kind == LOG_UNREGISTER)
			add_line(evidence, &runs, *line);
	evidence->left_episodes_out |= runs.count > MOST_RUNS;
	for (size_t i = elapsed(MOST_RUNS, runs.count); i < runs.count; i++)
		take_run(evidence, &runs.items[i], &taken);
	vec_each(state, &evidence->snapshot->leaving.devices)
		if (!map_get(&taken, state->device.address))
			take_state(add_departure(evidence, NULL), state);
}
