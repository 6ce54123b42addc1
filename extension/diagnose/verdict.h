// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a verdict of what the checks found. */
#pragma once

#include "diagnose/check.h"

void verdict_find(struct context *context);
