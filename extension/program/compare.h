// SPDX-License-Identifier: GPL-2.0-or-later
/* Two dumps of one host, or two looks at the running kernel. */
#pragma once

#include "program/arguments.h"
#include "program/process.h"

enum exit_status compare(const struct arguments *arguments);
