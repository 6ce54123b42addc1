// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/request.h"

/* When the panic began, or else the dump was taken, in ISO 8601; NULL if that is unknown. */
const char *summary_date(struct request *request);
/* Its release, its architecture and how many CPUs it had. */
const char *summary_kernel(const struct request *request);
