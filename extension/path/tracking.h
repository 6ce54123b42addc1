// SPDX-License-Identifier: GPL-2.0-or-later
/* The packet's entry in conntrack, and the NAT that is bound to it. */
#pragma once

#include "path/ruleset.h"

/* Finds the entry, or makes one. */
void tracking_look_up(struct walk *walk);
/* What a rule of NAT does for a connection's first packet. */
void tracking_bind(struct walk *walk, const struct translation *translation,
		   const struct net_device *in, const struct net_device *out);
/* Changes the packet's source, or its destination, as its entry says. */
void tracking_translate(struct walk *walk, bool is_source);
/* Compares the dump's entry with what the rules of DNAT would do now. */
void tracking_check_entry(struct walk *walk, const struct outcome *now);
/*
 * Adds a hop if the packet is untranslated, where conntrack still has a flow like it that was. That
 * is what flushing the NAT rules leaves.
 */
bool tracking_misses_nat(struct walk *walk, bool is_source);
