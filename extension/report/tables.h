// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The routes, limits and tables of `summary`. Each function adds its key to the open JSON object,
 * with all that the filters let through, or returns the text in at most `most` lines.
 */
#pragma once

#include "report/request.h"

struct lines summarize_routes(struct request *request, size_t most);
/* A line for each sysctl, with the namespace that is nearest to it. */
struct lines summarize_limits(struct request *request);
/* One line each, or none. */
struct lines summarize_neighbours(struct request *request);
struct lines summarize_nfqueues(struct request *request);
