// SPDX-License-Identifier: GPL-2.0-or-later
/* The `case` view: a folder with all that a ticket needs. */
#pragma once

#include "report/request.h"

void view_case(struct request *request);
