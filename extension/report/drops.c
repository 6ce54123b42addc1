// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/drops.h"
#include "report/drop_reasons.h"
#include "report/views.h"

#define LEAST_NAME_WIDTH 8

/* Returns whether such drops are normal. */
static bool print_group(struct writer writer, struct trace *trace, const struct drop_group *group,
			int name_width)
{
	static const char *const directions[] = { NULL, "rx", "tx" };
	const struct drop_key *key = &group->key;
	const struct symbol *place = target_symbolize(trace->target, key->location);
	const char *reason = reason_name(&trace->reasons, key->reason);
	const struct drop_meaning *meaning = drop_meaning_of(reason, place->name);

	open_object(writer, NULL);
	print_number(writer, "count", "{8}  ", known(group->count));
	print_text(writer, "%-*s ", name_width, key->dev ? trace_label(trace, key->dev) : "-");
	print_string(writer, "dev", NULL, trace_name(trace, key->dev));
	print_number(writer, "netns", NULL, trace_netns(trace, key->dev));
	print_string(writer, "direction", key->dev ? "{-3} " : "-   ", directions[key->direction]);
	print_point(writer, "first", "{14} ", trace, group->first);
	print_point(writer, "last", "{14}  ", trace, group->last);
	print_string(writer, "reason", reason ? "{}" : "no reason given", reason);
	print_string(writer, "location", key->location ? " at {}\n" : "\n",
		     key->location ? place->text : NULL);
	print_string(writer, "symbol", NULL, place->name);
	print_text(writer, "%*s", meaning ? 10 : 0, "");
	print_flag(writer, "normal", "normal: ", meaning ? known(meaning->normal) : UNKNOWN);
	print_string(writer, "meaning", only_if(meaning, "{}\n"), meaning ? meaning->text : NULL);
	close_object(writer);
	return meaning && meaning->normal;
}

/* Returns how many of the drops are normal. */
static uint64_t print_groups(struct writer writer, const struct drops *drops)
{
	int width = LEAST_NAME_WIDTH;
	uint64_t normal = 0;

	vec_each(group, &drops->groups)
		if (group->key.dev)
			width = (int)max_u64((uint64_t)width,
					     strlen(trace_label(drops->trace, group->key.dev)));
	if (drops->groups.count)
		print_text(writer, "%8s  %-*s %-3s %14s %14s  %s\n", "drops", width, "dev", "dir",
			   "first", "last", "reason and place");
	open_array(writer, "drops");
	vec_each(group, &drops->groups)
		normal += print_group(writer, drops->trace, group, width) ? group->count : 0;
	close_array(writer);
	return normal;
}

static void print_uncounted(struct writer writer, uint64_t count, const char *what)
{
	if (count)
		print_text(writer, "not counted: %" PRIu64 " %s\n", count, what);
}

void view_drops(struct request *request)
{
	struct trace *trace = request_trace(request, SEND_KINDS | FREE_KINDS | KIND(EV_RECEIVE));
	struct writer writer = request_writer(request);
	const struct drops none = { 0 }, *drops = &none;

	if (trace && !trace_records(trace, EV_KFREE)) {
		request_fail(request, "kfree_skb was not recorded, so drops are unknown; "
				      "`netdev_times state` has the drop counters");
	} else if (trace) {
		trace_plan_passes(trace, 1);
		drops = drops_collect(trace, request_devices(request), &request->settings.filter,
				      NULL);
		drops_warn_of_unmatched(drops);
	}

	bool counted = drops != &none;
	uint64_t normal = print_groups(writer, drops);

	if (counted && (drops->total || !filter_is_set(&request->settings.filter))) {
		print_text(writer, "%" PRIu64 " drop%s in the trace", drops->total,
			   plural(drops->total));
		print_number(writer, NULL,
			     normal ? ", {} of a kind that healthy machines have too\n" : "\n",
			     known(normal));
	} else if (drops->unmatched) {
		print_text(writer, "no drop is known to match these filters\n");
	} else if (counted && !writer.json) {
		request_explain_empty(request, "drop");
	}
	print_number(writer, "total", NULL, (struct maybe){ drops->total, counted });
	print_number(writer, "unmatched", NULL, (struct maybe){ drops->unmatched, counted });
	print_number(writer, "merged_parts", NULL, (struct maybe){ drops->parts, counted });
	print_number(writer, "completions", NULL,
		     (struct maybe){ drops->completions + drops->likely_completions, counted });
	print_uncounted(writer, drops->completions,
			"good transmits that the driver freed with kfree_skb");
	print_uncounted(writer, drops->likely_completions,
			"freed at the same place, whose sending was not seen");
	print_uncounted(writer, drops->parts, "parts of merged packets, freed with the whole");
}
