// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks every rule about every subject, and makes a verdict of the answers. */
#pragma once

#include "diagnose/rule.h"

/* The selection bears only on what is reported. With `explain`, every answer is kept. */
struct diagnosis *diagnose(const struct evidence *evidence, struct selection selection,
			   bool explain);
