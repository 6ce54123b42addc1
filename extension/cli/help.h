// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of `help netdev_times`, made from the tables of views and options. */
#pragma once

#include "util/out.h"

#define HELP_SUMMARY "network timecharts and hang diagnosis from the ftrace buffer"
#define HELP_SYNOPSIS "[VIEW...] [OPTION...]"

void help_write(struct out *out);
