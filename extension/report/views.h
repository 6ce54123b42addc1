// SPDX-License-Identifier: GPL-2.0-or-later
/* The views. Each writes text, or adds its keys to the request's JSON document. */
#pragma once

#include "report/request.h"

void view_rx(struct request *request);
void view_tx(struct request *request);
void view_info(struct request *request);
void view_events(struct request *request);
void view_state(struct request *request);
void view_rings(struct request *request);
void view_summary(struct request *request);
void view_sockets(struct request *request);
void view_why(struct request *request);
void view_routes(struct request *request);
void view_counters(struct request *request);
void view_stuck(struct request *request);
void view_drops(struct request *request);
void view_diagnose(struct request *request);
void view_timeline(struct request *request);
void view_stats(struct request *request);
void view_arm(struct request *request);
void view_version(struct request *request);
