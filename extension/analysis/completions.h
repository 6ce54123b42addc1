// SPDX-License-Identifier: GPL-2.0-or-later
/* The transmit side of the pass: what each queue completed, and what waited meanwhile. */
#pragma once

#include "analysis/activity.h"

/* A tx_sink, whose context is the activity. */
void completions_take_packet(void *context, const struct tx_packet *packet);
