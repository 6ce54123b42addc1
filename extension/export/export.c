// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/export.h"

#include <strings.h>

#define ENDINGS                                                                                    \
	".html for people, .pcapng for Wireshark, .dat for trace-cmd and KernelShark, or .json "   \
	"for Perfetto"

struct file_kind {
	const char *ending, *name;
	export_writer *write;
};

static const struct file_kind *kind_of(const char *path)
{
	static const struct file_kind kinds[] = {
		{ ".html", "html", export_html },
		{ ".pcapng", "pcapng", export_pcapng },
		{ ".dat", "trace.dat", export_tracedat },
		{ ".json", "perfetto", export_perfetto },
	};
	const char *ending = path ? strrchr(path, '.') : NULL;

	for (size_t i = 0; ending && i < COUNT_OF(kinds); i++)
		if (strcasecmp(ending, kinds[i].ending) == 0)
			return &kinds[i];
	return NULL;
}

export_writer *export_writer_for(const char *path)
{
	const struct file_kind *kind = kind_of(path);

	return kind ? kind->write : NULL;
}

static void format_written(struct request *request, const struct file_kind *kind, const char *path,
			   uint64_t size, const char *contents)
{
	struct json *json = request->json;

	if (!json) {
		request_print_warnings(request);
		out_printf(request->out, "wrote %s: %s, %" PRIu64 " bytes\n", path, contents, size);
		return;
	}
	json_object(json, "export");
	json_string(json, "path", path);
	json_string(json, "format", kind->name);
	json_uint(json, "bytes", size);
	json_end_object(json);
}

/* The binary files replace their own addresses. All others are text. */
static const char *write_masked(struct request *request, struct outfile *file, export_writer *write)
{
	struct out *bytes = file->out;

	if (write != export_tracedat && write != export_pcapng && write != export_waiting &&
	    write != export_hang)
		file->out = mask_text_open(request->target->mask, bytes);

	struct out *text = file->out;
	const char *contents = write(request, file);

	file->out = bytes;
	mask_text_close(text, bytes);
	return contents;
}

struct exported export_file(struct request *request, const char *path, export_writer *write)
{
	struct outfile *file = outfile_open(request, path);
	const char *contents = file->error ? NULL : write_masked(request, file, write);

	if (contents && !request->target->cancelled)
		outfile_sync(file);
	if (target_cancelled(request->target))
		return (struct exported){ 0 };
	if (contents)
		outfile_commit(file);
	return (struct exported){ file->error ? NULL : contents, file->error, outfile_size(file) };
}

static bool write_file(struct request *request, const struct file_kind *kind)
{
	const char *path = text_escape_typed(request->scope, request->settings.out_path);
	struct exported file = export_file(request, request->settings.out_path, kind->write);

	if (file.error)
		request_fail(request, scope_printf(request->scope,
						   "cannot write %s: %s; nothing was changed", path,
						   file.error));
	if (file.contents)
		format_written(request, kind, path, file.size, file.contents);
	return file.contents != NULL;
}

void view_export(struct request *request)
{
	const struct file_kind *kind = kind_of(request->settings.out_path);

	if (!kind)
		request_fail(request, "export needs out=FILE, with a name that ends in " ENDINGS);
	if (!(kind && write_file(request, kind)) && request->json)
		json_null(request->json, "export");
}
