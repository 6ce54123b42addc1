// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of `info` that says what this kernel lacks, and what that costs. */
#pragma once

#include "report/request.h"

void show_lacks(struct request *request);
