// SPDX-License-Identifier: GPL-2.0-or-later
/* When a way fell silent, also for traffic that TCP on this host does not retransmit. */
#pragma once

#include "diagnose/check.h"

/* Of the connections over a device and all above it. */
struct way_silence {
	/* Since any peer was heard; and since an answer was first missed after that, or 0. */
	uint64_t heard_ago, missed_for;
	VEC(const struct connection *) all, waiting;
};

const struct way_silence *silence_over(struct context *context, const struct net_device *device);
/* Whether any of them was answered in the last stall time. */
bool was_answered_over(const struct context *context, const struct net_device *device);
/* Whether something that was changed so long ago came between the last answer and the silence. */
bool silence_followed(const struct host *host, const struct way_silence *silence, uint64_t age);
/* One that began to wait right after such a change, if none has been answered since; or NULL. */
const struct connection *unanswered_after(const struct host *host,
					  const struct way_silence *silence, uint64_t age);
/* A device's connections, if they were busy and then all stopped hearing from their peers. */
struct answer on_sudden_silence(struct context *context, const struct connection_group *group);
/* Servers that conntrack has seen answer, and has only unanswered flows to since. */
void judge_unreplied(struct context *context);
/* Says that what never arrives, and what is sent without TCP, leaves no mark. */
void list_traffic_without_mark(struct context *context);
