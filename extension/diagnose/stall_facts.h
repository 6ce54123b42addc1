// SPDX-License-Identifier: GPL-2.0-or-later
/* What else the trace, the state and the log show about a stall. */
#pragma once

#include "diagnose/stall.h"

/* `txq` is NULL if only the device is known. */
void stall_find_facts(const struct host *host, const struct txq *txq, struct stall *stall);
