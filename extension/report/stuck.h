// SPDX-License-Identifier: GPL-2.0-or-later
/* The packets that were waiting at the dump, for the `stuck` view and the files that hold them. */
#pragma once

#include "analysis/waiting.h"
#include "report/request.h"

/* Made on first use, under the request's filter. */
const struct waiting *request_waiting(struct request *request);

/* A sentence for each device whose packets came only after its hang. */
struct lines stuck_after_hang(struct request *request);

struct places {
	struct place **items;
	size_t count, capacity;
};

struct stream_sum {
	uint32_t stream;
	uint64_t count, bytes, oldest;
};

struct stream_sums {
	struct stream_sum *items;
	size_t count, capacity;
};

/* Both have the fullest first. */
struct places stuck_places(struct scope *scope, const struct waiting *waiting);
struct stream_sums stuck_sums(struct scope *scope, const struct waiting *waiting,
			      const struct place *place);
/* "96 packets waiting at the dump" */
const char *stuck_total(struct scope *scope, const struct waiting *waiting);
/* The first in each ring, each after an empty line, and never with its payload. */
void stuck_first_packets(const struct request *request, struct out *out);

/* As `stuck` prints it, without the warnings. */
void stuck_text(struct request *request, struct out *out);

/* "eth0 qdisc fq_codel 8001:" or "backlog input_pkt_queue of CPU 3". */
const char *format_place(struct scope *scope, const struct place *place);
