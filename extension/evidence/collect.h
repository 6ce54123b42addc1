// SPDX-License-Identifier: GPL-2.0-or-later
/* Gathers the evidence from all its sources. */
#pragma once

#include "events/choose.h"
#include "evidence/evidence.h"

struct evidence *evidence_collect(const struct snapshot *snapshot, const struct choice *choice,
				  struct thresholds thresholds);
