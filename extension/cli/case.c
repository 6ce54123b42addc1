// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/case.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/show.h"
#include "export/export.h"
#include "export/modes.h"
#include "report/diagnosis.h"
#include "report/views.h"

static const struct view summary = { "summary", .show = view_summary };
static const struct view diagnose = { "diagnose", .show = view_diagnose };
static const struct view state = { "state", .show = view_state };

static void show_in(struct request *request, struct outfile *file, bool json,
		    const struct view *const *views, size_t count)
{
	request->out = file->out;
	request->settings.json = json;
	show_views(request, views, count);
}

static const char *write_summary(struct request *request, struct outfile *file)
{
	show_in(request, file, false, (const struct view *[]){ &summary }, 1);
	return "the host, its devices and its sockets";
}

static const char *write_diagnosis(struct request *request, struct outfile *file)
{
	show_in(request, file, false, (const struct view *[]){ &diagnose }, 1);
	return "the verdict and its evidence";
}

static const char *write_json(struct request *request, struct outfile *file)
{
	show_in(request, file, true, (const struct view *[]){ &summary, &diagnose, &state }, 3);
	return "summary, diagnose and state, for scripts";
}

static const struct part {
	const char *name;
	export_writer *write;
} parts[] = {
	{ "summary.txt", write_summary }, { "diagnosis.txt", write_diagnosis },
	{ "case.json", write_json },	  { "report.html", export_html },
	{ "hang.pcapng", export_hang },	  { "stuck.pcapng", export_pcapng },
	{ "trace.dat", export_tracedat },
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

	if (!path) {
		request_fail(request, "case needs out=FOLDER");
		return false;
	}

	const char *real = outfile_real_name(request->scope, request->folder, path);
	struct stat status;

	if (mkdir(real, S_IRWXU) == 0) {
		/* It keeps the set-group-ID bit that it may have inherited. */
		if (stat(real, &status) == 0)
			(void)chmod(real, (status.st_mode & S_ISGID) |
						  under_umask(widest_mode(request->scope,
									  request->dump_path,
									  status.st_gid)));
		return true;
	}
	if (errno == EEXIST && stat(real, &status) == 0 && S_ISDIR(status.st_mode))
		return true;

	const char *cause = strerror(errno);

	request_fail(request, scope_printf(request->scope, "cannot make the folder %s: %s",
					   text_escape_typed(request->scope, path), cause));
	return false;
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
