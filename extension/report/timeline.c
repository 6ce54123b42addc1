// SPDX-License-Identifier: GPL-2.0-or-later
/* The `timeline` view: the diagnosis's episodes and the network's log lines, in one order. */
#include "report/timeline.h"

#include "events/freeze.h"
#include "report/diagnosis.h"
#include "report/views.h"

#define MAX_ROWS 100
/* A line is folded into one of this many rows before it, if that was last repeated this lately. */
#define FOLD_DEPTH 12
#define FOLD_GAP (600 * NS_PER_SEC)
#define TEXT_COLUMN 25
#define MAX_BYTES 240
#define LONGEST_BOOT (600 * NS_PER_SEC)

static const char *kind_of(enum log_kind kind)
{
	static const char *const names[LOG_KIND_COUNT] = {
		[LOG_WATCHDOG] = "hang",       [LOG_HANG] = "hang",
		[LOG_HANG_AND_RESET] = "hang", [LOG_PAUSED] = "hang",
		[LOG_RESET] = "reset",	       [LOG_RESET_DONE] = "reset",
		[LOG_RESET_FAILED] = "reset",  [LOG_LINK_UP] = "link up",
		[LOG_LINK_DOWN] = "link down", [LOG_PORT_DOWN] = "link down",
		[LOG_FAILOVER] = "failover",   [LOG_DEVICE_ERROR] = "error",
		[LOG_BUS_FAULT] = "error",     [LOG_IRQ_LOST] = "error",
		[LOG_RX_FAULT] = "error",      [LOG_ERROR] = "error",
		[LOG_NOBODY_CARED] = "error",  [LOG_UNREGISTER] = "error",
		[LOG_NO_MEMORY] = "memory",    [LOG_LOCKUP] = "lockup",
		[LOG_LIMIT] = "limit",
	};

	return names[kind] ? names[kind] : "log";
}

static void add_row(struct scope *scope, struct timeline_rows *rows, struct timeline_row row)
{
	row.serial = rows->count;
	row.last = row.time;
	row.count = 1;
	*vec_push(scope, rows) = row;
}

static void add_finding(struct scope *scope, struct timeline_rows *rows,
			const struct finding *finding)
{
	const char *text =
		scope_printf(scope, "%s on %s", finding->id, finding_headline(scope, finding));

	add_row(scope, rows,
		(struct timeline_row){ finding->episode.began, .kind = "episode", .text = text,
				       .device = finding->at.device, .finding = finding });
}

static void add_findings(struct scope *scope, struct timeline_rows *rows,
			 const struct findings *causes)
{
	vec_each(cause, causes) {
		add_finding(scope, rows, *cause);
		vec_each(effect, &(*cause)->consequences)
			add_finding(scope, rows, *effect);
	}
}

/* What nothing dates comes last, as it is known only to have held at the dump. */
static int by_time(const void *a, const void *b)
{
	const struct timeline_row *first = a, *second = b;
	int order = compare_u64(first->time, second->time);

	return order ? order : compare_u64(first->serial, second->serial);
}

/* The PCI core lists each function's resources before any driver has it. */
static bool is_enumeration(const struct logged *line)
{
	return line->kind == LOG_OTHER && starts_with(line->text, "pci ");
}

/* Whatever a driver says of its devices before the first of them has a link. */
static uint64_t end_of_boot(const struct host *host)
{
	vec_each(line, &host->log)
		if (line->kind != LOG_OTHER)
			return line->kind == LOG_LINK_UP && line->time < LONGEST_BOOT ? line->time
										      : 0;
	return 0;
}

static void add_freeze(struct request *request, struct timeline_rows *rows)
{
	const struct coverage *coverage = &request->host->coverage;
	const char *cause = coverage->absence || !coverage->offset_known
				    ? NULL
				    : trace_frozen_by(request->choice.trace);

	if (cause)
		add_row(request->scope, rows,
			(struct timeline_row){ coverage->last_event, .kind = "freeze",
					       .text = scope_printf(request->scope,
								    "the trace ends: %s", cause) });
}

static struct timeline_rows collect_rows(struct request *request, bool with_boot)
{
	const struct diagnosis *diagnosis = request_diagnosis(request);
	const struct snapshot *snapshot = request->snapshot;
	struct scope *scope = request->scope;
	struct timeline_rows rows = { 0 };
	const uint64_t first = with_boot ? 0 : end_of_boot(diagnosis->host);

	add_findings(scope, &rows, &diagnosis->history);
	add_findings(scope, &rows, &diagnosis->findings);
	vec_each(line, &diagnosis->host->log)
		if (!is_enumeration(line) && line->time >= first &&
		    (!line->device || request_wants(request, line->device)))
			add_row(scope, &rows,
				(struct timeline_row){ line->time, .kind = kind_of(line->kind),
						       .text = line->text,
						       .device = line->device });
	vec_each(line, &snapshot->log)
		if (line->time == snapshot->panic_began) {
			add_row(scope, &rows,
				(struct timeline_row){ line->time, .kind = "panic",
						       .text = line->text });
			break;
		}
	add_freeze(request, &rows);
	vec_sort(&rows, by_time);
	return rows;
}

static struct timeline_row *earlier_twin(const struct timeline_rows *rows, size_t kept,
					 const struct timeline_row *row)
{
	for (size_t i = kept; i-- && kept - i <= FOLD_DEPTH && !row->finding;) {
		struct timeline_row *other = &rows->items[i];

		if (other->finding)
			break;
		if (other->device == row->device && other->kind == row->kind &&
		    row->time - other->last <= FOLD_GAP &&
		    same_but_for_numbers(other->text, row->text))
			return other;
		/* A bridge's port goes through its states, and their order is the news. */
		if (row->device && other->device == row->device && other->kind == row->kind &&
		    same_text(row->kind, "log"))
			break;
	}
	return NULL;
}

static void fold_repeats(struct timeline_rows *rows)
{
	size_t kept = 0;

	vec_each(row, rows) {
		struct timeline_row *twin = earlier_twin(rows, kept, row);

		if (twin) {
			twin->count++;
			twin->last = row->time;
		} else {
			rows->items[kept++] = *row;
		}
	}
	rows->count = kept;
}

struct timeline_rows timeline_rows(struct request *request, bool folded)
{
	struct timeline_rows rows = collect_rows(request, !folded);

	if (folded)
		fold_repeats(&rows);
	return rows;
}

const char *timeline_row_text(struct scope *scope, const struct timeline_row *row)
{
	const char *repeats = row->count > 1 ? scope_printf(scope, " (%" PRIu64 " times, up to %s)",
							    row->count, format_time(row->last).text)
					     : "";

	return scope_printf(scope, "%.*s%s%s", MAX_BYTES, row->text,
			    strlen(row->text) > MAX_BYTES ? "..." : "", repeats);
}

static void put_json(struct request *request, const struct timeline_rows *rows)
{
	struct json *json = request->json;

	json_array(json, "timeline");
	vec_each(row, rows) {
		json_object(json, NULL);
		json_seconds(json, "time", row->time);
		json_string(json, "utc", format_utc(request->scope, request->snapshot, row->time));
		json_string(json, "kind", row->kind);
		json_string(json, "class", row->finding ? row->finding->id : NULL);
		json_seconds(json, "until", row->finding ? row->finding->episode.until : NO_TIME);
		json_string(json, "dev", row->device ? row->device->name : NULL);
		json_maybe(json, "netns", row->device ? row->device->namespace : UNKNOWN);
		json_string(json, "text", row->text);
		json_end_object(json);
	}
	json_end_array(json);
}

/* The date is given once for each minute that has rows. */
static void put_row(struct request *request, struct out *out, const struct timeline_row *row,
		    const char **last_date)
{
	struct scope *scope = request->scope;
	const char *date = format_utc(scope, request->snapshot, row->time);

	if (date && strncmp(date, *last_date, strlen("2026-01-01T00:00")) != 0) {
		out_printf(out, "-- %s\n", date);
		*last_date = date;
	}
	out_wrapped(out, scope_printf(scope, "%14s %s", format_time(row->time).text, row->kind),
		    TEXT_COLUMN, timeline_row_text(scope, row));
}

static void timeline_text(struct request *request, struct out *out)
{
	const struct snapshot *snapshot = request_snapshot(request);
	struct timeline_rows rows = timeline_rows(request, !request->settings.all);
	const char *last_date = "";
	size_t skipped = request->settings.all ? 0 : elapsed(MAX_ROWS, rows.count);

	out_printf(out, "Seconds since the boot. The log begins at %s, and the dump is at %s.\n",
		   format_time(snapshot->log.count ? snapshot->log.items[0].time : NO_TIME).text,
		   format_time(snapshot->now).text);
	if (skipped)
		out_printf(out, "%zu earlier row%s left out; `all` lists every line.\n", skipped,
			   skipped == 1 ? " is" : "s are");
	for (size_t i = skipped; i < rows.count && !out->failed; i++)
		put_row(request, out, &rows.items[i], &last_date);
	if (!rows.count)
		out_printf(out,
			   "Neither the log nor the diagnosis has anything about the network.\n");
}

void view_timeline(struct request *request)
{
	if (request->json) {
		struct timeline_rows rows = timeline_rows(request, false);

		put_json(request, &rows);
	} else {
		timeline_text(request, request->out);
	}
}
