// SPDX-License-Identifier: GPL-2.0-or-later
/* Parts of peer-silent for traffic that TCP on this host does not retransmit. */
#pragma once

#include "diagnose/check.h"

/* Whether it has been silent for far longer than it used to be. */
bool has_lost_its_pace(const struct host *host, const struct connection *connection);
/* A device's connections, if they were busy and then all stopped hearing from their peers. */
struct answer on_sudden_silence(struct context *context, const struct connection_group *group);
/* Servers that conntrack has seen answer, and has only unanswered flows to since. */
void judge_unreplied(struct context *context);
/* Says that what never arrives, and what is sent without TCP, leaves no mark. */
void list_traffic_without_mark(struct context *context);
