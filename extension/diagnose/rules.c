// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/rules.h"

const struct rule *const all_rules[CLASS_COUNT] = {
	[CLASS_SOFTIRQ_STARVED] = &softirq_starved_rule,
	[CLASS_DEVICE_LOST] = &device_lost_rule,
	[CLASS_RESET_STUCK] = &reset_stuck_rule,
	[CLASS_RTNL_STUCK] = &rtnl_stuck_rule,
	[CLASS_UNREGISTER_STUCK] = &unregister_stuck_rule,
	[CLASS_NAPI_STUCK] = &napi_stuck_rule,
	[CLASS_IRQ_STORM] = &irq_storm_rule,
	[CLASS_IRQ_LOST] = &irq_lost_rule,
	[CLASS_BQL_LEAK] = &bql_leak_rule,
	[CLASS_QUEUE_NOT_WOKEN] = &queue_not_woken_rule,
	[CLASS_TX_NOT_COMPLETING] = &tx_not_completing_rule,
	[CLASS_QDISC_NOT_RUN] = &qdisc_not_run_rule,
	[CLASS_LINK_FLAPPING] = &link_flapping_rule,
	[CLASS_LINK_DOWN] = &link_down_rule,
	[CLASS_RX_STALLED] = &rx_stalled_rule,
	[CLASS_LIMIT_REACHED] = &limit_reached_rule,
	[CLASS_APP_NOT_READING] = &app_not_reading_rule,
	[CLASS_NEIGHBOUR_FAILED] = &neighbour_failed_rule,
	[CLASS_PEER_SILENT] = &peer_silent_rule,
	[CLASS_DROPS] = &drops_rule,
};
