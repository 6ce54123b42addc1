// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/drops.h"
#include "report/units.h"
#include "report/views.h"

static const char *const directions[] = { NULL, "rx", "tx" };

static void json_group(struct json *json, struct trace *trace, const struct drop_group *group)
{
	json_object(json, NULL);
	json_uint(json, "count", group->count);
	json_drop(json, trace, group->key.reason, group->key.location);
	json_string(json, "symbol", target_symbolize(trace->target, group->key.location)->name);
	json_string(json, "dev", trace_name(trace, group->key.dev));
	json_string(json, "direction", directions[group->key.direction]);
	json_point(json, trace, "first", group->first);
	json_point(json, trace, "last", group->last);
	json_end_object(json);
}

static void put_group(struct out *out, struct trace *trace, const struct drop_group *group)
{
	const char *dev = trace_name(trace, group->key.dev);

	out_printf(out, "%8" PRIu64 "  %-8s %-3s %14s %14s  ", group->count, dev ? dev : "-",
		   dev ? directions[group->key.direction] : "-",
		   say_point(trace, group->first).text, say_point(trace, group->last).text);
	put_drop(out, trace, group->key.reason, group->key.location);
	out_char(out, '\n');
}

static void put_drops(struct request *request, const struct drops *drops)
{
	struct out *out = request->out;

	if (drops->groups.count)
		out_printf(out, "%8s  %-8s %-3s %14s %14s  %s\n", "drops", "dev", "way", "first",
			   "last", "reason and place");
	vec_each(group, &drops->groups)
		put_group(out, drops->trace, group);
	if (drops->groups.count || !filter_is_set(&request->settings.filter))
		out_printf(out, "%" PRIu64 " drop%s in the trace\n", drops->total,
			   plural(drops->total));
	else
		request_explain_empty(request, "drop");
	if (drops->completions)
		out_printf(out,
			   "not counted: %" PRIu64
			   " good transmits that the driver freed with kfree_skb\n",
			   drops->completions);
	if (drops->likely_completions)
		out_printf(out,
			   "not counted: %" PRIu64
			   " freed at the same place, whose sending was not seen\n",
			   drops->likely_completions);
	if (drops->parts)
		out_printf(out,
			   "not counted: %" PRIu64
			   " parts of merged packets, freed with the whole\n",
			   drops->parts);
}

void view_drops(struct request *request)
{
	struct trace *trace = request_trace(request, SEND_KINDS | FREE_KINDS | KIND(EV_RECEIVE));
	struct json *json = request->json;
	const struct drops *drops = NULL;

	if (trace && !trace_records(trace, EV_KFREE)) {
		request_fail(request, "kfree_skb was not recorded, so drops are unknown; "
				      "`netdev_times state` has the drop counters");
	} else if (trace) {
		trace_plan_passes(trace, 1);
		drops = drops_collect(trace, request_devices(request), &request->settings.filter);
	}
	if (!json) {
		if (drops)
			put_drops(request, drops);
		return;
	}
	json_array(json, "drops");
	for (size_t i = 0; drops && i < drops->groups.count; i++)
		json_group(json, trace, &drops->groups.items[i]);
	json_end_array(json);
	json_maybe(json, "total", drops ? known(drops->total) : UNKNOWN);
	json_maybe(json, "merged_parts", drops ? known(drops->parts) : UNKNOWN);
	json_maybe(json, "completions",
		   drops ? known(drops->completions + drops->likely_completions) : UNKNOWN);
}
