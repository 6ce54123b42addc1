// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of rules: one for each class, each in a file of its own under rules/. */
#pragma once

#include "diagnose/rule.h"

extern const struct rule softirq_starved_rule, reset_stuck_rule, napi_stuck_rule, irq_storm_rule,
	irq_lost_rule, bql_leak_rule, queue_not_woken_rule, tx_not_completing_rule,
	qdisc_not_run_rule, rx_stalled_rule, app_not_reading_rule, drops_rule, device_lost_rule,
	rtnl_stuck_rule, unregister_stuck_rule, link_flapping_rule, link_down_rule,
	limit_reached_rule, neighbour_failed_rule, peer_silent_rule;

extern const struct rule *const all_rules[CLASS_COUNT];
