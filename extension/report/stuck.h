// SPDX-License-Identifier: GPL-2.0-or-later
/* The packets that were waiting at the dump, for the `stuck` view and the files that hold them. */
#pragma once

#include "analysis/waiting.h"
#include "report/request.h"

/* Made on first use, under the request's filter. */
const struct waiting *request_waiting(struct request *request);

/* A sentence for each device whose packets came only after its hang. */
struct lines stuck_after_hang(struct request *request);

/* As `stuck` prints it, without the warnings. */
void stuck_text(struct request *request, struct out *out);

/* "eth0 qdisc fq_codel 8001:" or "backlog input_pkt_queue of CPU 3". */
const char *format_place(struct scope *scope, const struct place *place);
