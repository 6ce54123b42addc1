// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the rules' findings into causes, each with its consequences under it. */
#pragma once

#include "diagnose/inquiry.h"

/* Fills in the diagnosis's findings with the causes that the filter wants. */
void fold_findings(struct inquiry *inquiry);
