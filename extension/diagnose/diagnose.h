// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks every check about every object, and makes a verdict of the answers. */
#pragma once

#include "diagnose/check.h"

/* The selection bears only on what is reported. With `explain`, every answer is kept. */
struct diagnosis *diagnose(const struct host *host, struct selection selection, bool explain);
