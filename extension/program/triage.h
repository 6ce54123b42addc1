// SPDX-License-Identifier: GPL-2.0-or-later
/* One row for each of many dumps, worst first. */
#pragma once

#include "program/arguments.h"
#include "program/process.h"

enum exit_status triage(const struct arguments *arguments);
