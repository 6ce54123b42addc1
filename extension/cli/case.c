// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/case.h"

#include <errno.h>
#include <unistd.h>

#include "cli/show.h"
#include "export/export.h"
#include "report/diagnosis.h"
#include "report/ticket.h"
#include "report/views.h"

static void show_in(struct request *request, struct outfile *file, const struct view *const *views,
		    size_t count)
{
	request->out = file->out;
	show_views(request, views, count);
}

/* Nothing is folded, as nobody will be able to ask for the rest. */
static const char *write_text(struct request *request, struct outfile *file,
			      void (*show)(struct request *request), const char *contents)
{
	file->out->is_for_ticket = true;
	request->settings.json = false;
	request->settings.all = show != view_rings;
	out_printf(file->out, "# %s\n", ticket_origin(request));
	show_in(request, file, (const struct view *[]){ &(struct view){ .show = show } }, 1);
	return request->problem ? NULL : contents;
}

#define TEXT_PART(name, show, contents)                                                            \
	static const char *name(struct request *request, struct outfile *file)                     \
	{                                                                                          \
		return write_text(request, file, show, contents);                                  \
	}

TEXT_PART(write_summary, view_summary, "the host, its devices and its sockets")
TEXT_PART(write_diagnosis, view_diagnose, "the verdict and its evidence")
TEXT_PART(write_state, view_state, "every device, queue, NAPI, interrupt and CPU")
TEXT_PART(write_rings, view_rings, "the rings, with the descriptors around each consumer")
TEXT_PART(write_stuck, view_stuck, "each packet that was waiting")
TEXT_PART(write_sockets, view_sockets, "every TCP and UDP socket")
TEXT_PART(write_routes, view_routes, "the rules, routes and neighbours")
TEXT_PART(write_counters, view_counters, "the counters of each namespace and device")
TEXT_PART(write_log, ticket_log, "the kernel's log")
TEXT_PART(write_drops, view_drops, "the drops in the trace")
TEXT_PART(write_vendor, ticket_vendor, "what the vendor of a NIC asks first")

static void show_origin(struct request *request)
{
	json_string(request->json, "dump", ticket_dump_name(request));
	json_bool(request->json, "masked", request->target->mask);
	view_summary(request);
}

static const char *write_json(struct request *request, struct outfile *file)
{
	static const struct view summary = { "summary", .show = show_origin },
				 diagnose = { "diagnose", .show = view_diagnose },
				 state = { "state", .show = view_state };

	request->settings.json = true;
	show_in(request, file, (const struct view *[]){ &summary, &diagnose, &state },
		request->target->has_no_state ? 2 : 3);
	return "summary, diagnose and state, for scripts";
}

static const struct part {
	const char *name;
	export_writer *write;
	bool needs_state;
} parts[] = {
	{ "summary.txt", write_summary, false }, { "diagnosis.txt", write_diagnosis, false },
	{ "vendor.txt", write_vendor, true },	 { "state.txt", write_state, true },
	{ "rings.txt", write_rings, true },	 { "stuck.txt", write_stuck, true },
	{ "sockets.txt", write_sockets, true },	 { "counters.txt", write_counters, true },
	{ "log.txt", write_log, false },	 { "drops.txt", write_drops, false },
	{ "case.json", write_json, false },	 { "report.html", export_html, false },
	{ "hang.pcapng", export_hang, true },	 { "stuck.pcapng", export_waiting, true },
	{ "trace.dat", export_tracedat, false }, { "routes.txt", write_routes, true },
};

struct outcome {
	const char *path;
	struct exported file;
	const char *why_not;
};

static const char *path_of(const struct request *request, const struct part *part)
{
	const char *folder = request->settings.out_path;

	return scope_printf(request->scope, "%s%s%s", folder,
			    folder[strlen(folder) - 1] == '/' ? "" : "/", part->name);
}

/* Each file stands alone, with its own warnings. One with nothing to hold is no error. */
static struct outcome write_part(struct request *request, const struct part *part)
{
	const struct request outer = *request;
	struct outcome outcome = { .path = path_of(request, part) };

	if (part->needs_state && request->target->has_no_state)
		return (struct outcome){ outcome.path, .why_not = "it needs a dump" };
	request->out = out_open_memory(request->scope);
	request->json = NULL;
	request->problem = NULL;
	request->warnings_printed = 0;
	outcome.file = export_file(request, outcome.path, part->write);
	outcome.why_not = outcome.file.error ? outcome.file.error : request->problem;
	if (request->status == STATUS_ERROR)
		request->status = STATUS_OK;
	if (request->status < outer.status)
		request->status = outer.status;
	request->settings = outer.settings;
	request->out = outer.out;
	request->json = outer.json;
	request->problem = outer.problem;
	request->warnings_printed = outer.warnings_printed;
	return outcome;
}

static void print_outcome(struct request *request, const struct outcome *outcome)
{
	struct writer writer = request_writer(request);
	struct scope *scope = request->scope;
	const char *path = text_escape_typed(scope, outcome->path);
	const bool written = outcome->file.contents != NULL;

	open_object(writer, NULL);
	print_choice(writer, "written", "wrote |no |", known(written));
	print_string(writer, "path", "{}: ", path);
	print_string(writer, "note", "{}", written ? outcome->file.contents : outcome->why_not);
	print_number(writer, "bytes", written ? ", {} bytes\n" : "\n",
		     (struct maybe){ outcome->file.size, written });
	close_object(writer);
	if (outcome->file.error)
		request_fail(request,
			     scope_printf(scope, "cannot write %s: %s", path, outcome->file.error));
}

/* All go before any is written, so that neither a failure nor Ctrl-C leaves two dumps mixed. */
static bool remove_older_parts(struct request *request)
{
	struct scope *scope = request->scope;
	const char *folder = outfile_real_name(scope, request->folder, request->settings.out_path);

	for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
		if (unlink(scope_printf(scope, "%s/%s", folder, part->name)) == 0 ||
		    errno == ENOENT || errno == EISDIR)
			continue;

		const char *cause = strerror(errno);

		request_fail(request,
			     scope_printf(scope,
					  "cannot remove the older %s: %s; nothing was written",
					  text_escape_typed(scope, path_of(request, part)), cause));
		return false;
	}
	return true;
}

static bool make_folder(struct request *request)
{
	const char *path = request->settings.out_path;
	const char *cause = outfile_make_folder(request, path);

	if (cause)
		request_fail(request, scope_printf(request->scope, "cannot make the folder %s: %s",
						   text_escape_typed(request->scope, path), cause));
	return !cause;
}

void view_case(struct request *request)
{
	struct writer writer = request_writer(request);
	const struct diagnosis *diagnosis =
		make_folder(request) ? request_diagnosis(request) : NULL;

	if (!diagnosis || target_cancelled(request->target) || !remove_older_parts(request)) {
		print_string(writer, "case", NULL, NULL);
		return;
	}

	const char *sentence = diagnosis_sentence(request->scope, diagnosis);

	open_object(writer, "case");
	print_string(writer, "verdict", "VERDICT  {}: ", verdict_name(diagnosis->verdict));
	print_string(writer, "headline", "{}\n", diagnosis_headline(request->scope, diagnosis));
	print_string(writer, "sentence", only_if(sentence, "         {}\n"), sentence);
	open_array(writer, "files");
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		struct outcome outcome = write_part(request, &parts[i]);

		if (request->target->cancelled)
			break;
		print_outcome(request, &outcome);
	}
	close_array(writer);
	close_object(writer);
}
