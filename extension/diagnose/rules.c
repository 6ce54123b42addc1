// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/rules.h"

const struct rule *const all_rules[CLASS_COUNT] = {
	[CLASS_SOFTIRQ_STARVED] = &softirq_starved_rule,
	[CLASS_RESET_STUCK] = &reset_stuck_rule,
	[CLASS_NAPI_STUCK] = &napi_stuck_rule,
	[CLASS_IRQ_STORM] = &irq_storm_rule,
	[CLASS_IRQ_LOST] = &irq_lost_rule,
	[CLASS_BQL_LEAK] = &bql_leak_rule,
	[CLASS_QUEUE_NOT_WOKEN] = &queue_not_woken_rule,
	[CLASS_TX_NOT_COMPLETING] = &tx_not_completing_rule,
	[CLASS_QDISC_NOT_RUN] = &qdisc_not_run_rule,
	[CLASS_RX_STALLED] = &rx_stalled_rule,
	[CLASS_APP_NOT_READING] = &app_not_reading_rule,
	[CLASS_DROPS] = &drops_rule,
};
