// SPDX-License-Identifier: GPL-2.0-or-later
/* How a storage server's silence stands to the other findings, as their cause or their effect. */
#pragma once

#include "diagnose/check.h"

/*
 * Before findings are folded. What only says that a storage server is silent moves behind that
 * server's finding, and what blocks a session on this host takes over the session's reach.
 */
void servers_arrange(struct scope *scope, const struct findings *found);

/* Whether one explains the other, times aside. Unsure if the rules for all findings decide. */
struct truth servers_explain(const struct finding *cause, const struct finding *effect);
