// SPDX-License-Identifier: GPL-2.0-or-later
/* The flows that the selectors of `why` stand for. */
#pragma once

#include "diagnose/flows.h"
#include "report/request.h"

struct asked_flow {
	struct flow_query query;
	/* "connection", "listener", "tracked" or "supposed". */
	const char *kind;
	/* How many more differ from it only in the client's port. */
	size_t alike;
};

struct asked_flows {
	struct asked_flow *items;
	size_t count, capacity;
};

/* Those that wait come first. Empty, and the request has failed, if the selectors name none. */
struct asked_flows flows_asked_for(struct request *request, struct flows *flows);
