// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists effects under their causes, and parts the causes of late from those of long ago. */
#pragma once

#include "diagnose/rule.h"

/* Sets the diagnosis's findings and history. */
void fold_findings(struct context *context, struct findings *all);
