// SPDX-License-Identifier: GPL-2.0-or-later
/* The `export` view, and the kinds of file that it writes. */
#pragma once

#include "export/outfile.h"
#include "report/request.h"

void view_export(struct request *request);

/* Whether the file is one of packets, and not of the trace. `path` may be NULL. */
bool export_is_capture(const char *path);

/* Each returns what the file holds, in a few words; or NULL after request_fail(). */
const char *export_tracedat(struct request *request, struct outfile *file);
const char *export_perfetto(struct request *request, struct outfile *file);
const char *export_pcapng(struct request *request, struct outfile *file);
const char *export_html(struct request *request, struct outfile *file);
