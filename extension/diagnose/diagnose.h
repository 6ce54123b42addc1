// SPDX-License-Identifier: GPL-2.0-or-later
/* Joins the trace to the state at the dump, and says where progress stopped. */
#pragma once

#include "analysis/filter.h"
#include "diagnose/finding.h"
#include "diagnose/thresholds.h"
#include "events/choose.h"

/* Of `filter`, only the devices and the queue count, and only for what is reported. */
struct diagnosis *diagnose(struct snapshot *snapshot, const struct choice *choice,
			   struct thresholds thresholds, const struct filter *filter);
