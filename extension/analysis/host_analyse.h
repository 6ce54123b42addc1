// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads all that the checks need, and joins it. */
#pragma once

#include "analysis/host.h"
#include "events/choose.h"

struct host *host_analyse(struct snapshot *snapshot, const struct choice *choice,
			  struct thresholds thresholds);
