// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of blocked-here that says which hops of this host could not be judged. */
#pragma once

#include "diagnose/blocks.h"
#include "diagnose/check.h"

void list_unevaluated(struct context *context, const struct blocks *blocks);
