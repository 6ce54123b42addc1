// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of blocked-here for a stop that no connection waits for, and only quiet flows meet. */
#pragma once

#include "diagnose/blocks.h"
#include "diagnose/check.h"

struct answer on_quiet_block(struct context *context, const struct block *block,
			     const struct blocks *blocks);
