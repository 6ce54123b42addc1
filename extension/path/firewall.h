// SPDX-License-Identifier: GPL-2.0-or-later
/* All that netfilter does with the packet at one hook: its chains, conntrack and NAT. */
#pragma once

#include "path/walk.h"

/* `hook` is NF_INET_LOCAL_IN and so on. */
void firewall_run(struct walk *walk, unsigned hook);
void firewall_run_on_device(struct walk *walk, bool ingress);
