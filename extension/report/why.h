// SPDX-License-Identifier: GPL-2.0-or-later
/* One flow as `why` follows and words it, for the HTML report. */
#pragma once

#include "path/path.h"
#include "report/request.h"

const struct path *why_follow(struct request *request, struct flow_query query);
/* "tcp 192.0.2.1:38536 > 10.1.0.5:5432 of 168:billing" */
const char *why_title(struct request *request, const struct path *path);
/* What follows "passes", for a path that no hop stops. */
const char *why_passing(struct scope *scope, const struct path *path);
const char *hop_state_name(enum hop_state state);
