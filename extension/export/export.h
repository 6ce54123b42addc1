// SPDX-License-Identifier: GPL-2.0-or-later
/* The `export` view, and the kinds of file that it writes. */
#pragma once

#include "export/outfile.h"
#include "report/request.h"

void view_export(struct request *request);

/* Each returns what the file holds, in a few words; or NULL after request_fail(). */
typedef const char *export_writer(struct request *request, struct outfile *file);

const char *export_tracedat(struct request *request, struct outfile *file);
const char *export_perfetto(struct request *request, struct outfile *file);
const char *export_pcapng(struct request *request, struct outfile *file);
/* For `case`: the same unless it would be empty, and the first finding's own packets. */
const char *export_waiting(struct request *request, struct outfile *file);
const char *export_hang(struct request *request, struct outfile *file);
const char *export_html(struct request *request, struct outfile *file);

/* By the ending of its name; NULL if that is none of ours. `path` may be NULL. */
export_writer *export_writer_for(const char *path);

struct exported {
	/* NULL if no file was written. */
	const char *contents;
	/* Set if that is the file system's doing, and not for lack of anything to write. */
	const char *error;
	uint64_t size;
};

struct exported export_file(struct request *request, const char *path, export_writer *write);
