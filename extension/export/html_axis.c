// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_axis.h"

#include "analysis/log_clock.h"
#include "export/template.h"
#include "report/diagnosis.h"
#include "report/drop_reasons.h"

#define MAX_TICKS 6
#define MAX_LABEL 120

enum mark_row {
	ROW_LOG,
	ROW_RESET,
	ROW_DROP,
	ROW_FREEZE,
	ROW_COUNT
};

/* One mark for each slice is enough, so the labels are by slice. */
struct marks {
	const char **labels[ROW_COUNT];
};

static void add_mark(const struct axis *axis, struct marks *marks, enum mark_row row, size_t slice,
		     const char *label)
{
	if (!marks->labels[row])
		marks->labels[row] =
			scope_array(axis->trace->scope, axis->timeline->slices, const char *);
	if (!marks->labels[row][slice])
		marks->labels[row][slice] = label;
}

static void mark_log(const struct axis *axis, struct marks *marks, const struct net_device *device)
{
	const struct host *host = axis->page->request->host;

	vec_each(line, &host->log) {
		uint64_t time = on_trace_clock(&host->coverage, line->time);
		bool is_reset = line->kind == LOG_RESET || line->kind == LOG_RESET_DONE ||
				line->kind == LOG_RESET_FAILED || line->kind == LOG_HANG_AND_RESET;

		if (host->coverage.offset_known && (!line->device || line->device == device) &&
		    time >= axis->timeline->from && time <= axis->timeline->until)
			add_mark(axis, marks, is_reset ? ROW_RESET : ROW_LOG,
				 timeline_slice(axis->timeline, time),
				 scope_printf(axis->trace->scope, "[%s] %.*s%s",
					      format_time(line->time).text, MAX_LABEL, line->text,
					      strlen(line->text) > MAX_LABEL ? "..." : ""));
	}
}

static void mark_drops(const struct axis *axis, struct marks *marks, uint32_t dev)
{
	vec_each(group, &axis->drops->groups) {
		const char *reason = reason_name(&axis->trace->reasons, group->key.reason);
		const struct drop_meaning *meaning = drop_meaning_of(
			reason, target_symbolize(axis->trace->target, group->key.location)->name);

		if (meaning && meaning->normal)
			continue;
		for (size_t slice = 0; group->key.dev == dev && slice < axis->timeline->slices;
		     slice++)
			if (group->in_slice[slice])
				add_mark(axis, marks, ROW_DROP, slice, reason ? reason : "drop");
	}
}

static void put_marks(const struct axis *axis, const struct marks *marks)
{
	static const char *const rows[ROW_COUNT][2] = { { "log lines", "logged" },
							{ "resets", "reset" },
							{ "drops", "dropped" },
							{ "freeze", "frozen" } };
	struct out *out = axis->page->out;

	for (enum mark_row row = 0; row < ROW_COUNT; row++) {
		if (!marks->labels[row])
			continue;
		put_part(out, "marks", { "title", rows[row][0] }, { "kind", rows[row][1] },
			 { "width", format_number(known(axis->timeline->slices)).text });
		for (size_t slice = 0; slice < axis->timeline->slices; slice++)
			if (marks->labels[row][slice])
				put_part(out, "mark", { "x", format_number(known(slice)).text },
					 { "text", marks->labels[row][slice] });
		put_plain_part(out, "lane-end");
	}
}

/* The least of 1, 2, 5, 10, 20 and so on that gives no more than MAX_TICKS. */
static uint64_t tick_step(uint64_t span)
{
	for (uint64_t power = 1;; power *= 10)
		for (uint64_t factor = 1; factor <= 5; factor += factor < 2 ? 1 : 3)
			if (span / MAX_TICKS < power * factor)
				return power * factor;
}

static const char *format_clock_time(struct scope *scope, uint64_t ns, int decimals)
{
	uint64_t seconds = ns / NS_PER_SEC;
	const char *fraction = scope_printf(scope, ".%09" PRIu64, ns % NS_PER_SEC);

	return scope_printf(scope, "%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64 "%.*s",
			    seconds / 3600 % 24, seconds / 60 % 60, seconds % 60,
			    decimals ? decimals + 1 : 0, fraction);
}

static void put_ticks(const struct axis *axis)
{
	const struct timeline *timeline = axis->timeline;
	const struct snapshot *snapshot = axis->page->request->snapshot;
	const struct clock_offset *clock = clock_of_trace(snapshot, axis->trace);
	const bool in_ns = axis->trace->buffer->clock_in_ns,
		   has_utc = clock && snapshot->wall_offset.known;
	const uint64_t step = tick_step(timeline->until - timeline->from);
	const int decimals = (int)elapsed(digit_count(step), digit_count(NS_PER_SEC));
	struct out *out = axis->page->out;

	put_part(out, "axis", { "unit", in_ns ? "seconds of the trace" : "ticks" },
		 { "utc", has_utc ? "UTC" : "" });
	for (uint64_t tick = timeline->from / step + 1; tick <= timeline->until / step; tick++) {
		const uint64_t time = tick * step;

		put_part(out, "tick",
			 { "x", scope_printf(out->scope, "%.2f",
					     100 * timeline_position(timeline, time) /
						     (double)timeline->slices) },
			 { "time", in_ns ? scope_printf(out->scope, "%.*f s", decimals,
							(double)time / NS_PER_SEC)
					 : format_number(known(time)).text },
			 { "utc", has_utc ? format_clock_time(out->scope,
							      to_log_clock(clock, time) +
								      snapshot->wall_offset.value,
							      decimals)
					  : "" });
	}
	put_plain_part(out, "axis-end");
}

void html_axis(const struct axis *axis, uint32_t dev)
{
	struct marks marks = { 0 };

	mark_log(axis, &marks, trace_device(axis->trace, dev));
	mark_drops(axis, &marks, dev);
	if (axis->frozen_by && axis->trace->last_time <= axis->timeline->until)
		add_mark(axis, &marks, ROW_FREEZE,
			 timeline_slice(axis->timeline, axis->trace->last_time), axis->frozen_by);
	put_marks(axis, &marks);
	put_ticks(axis);
}
