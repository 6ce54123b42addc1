// SPDX-License-Identifier: GPL-2.0-or-later
/* One rule for each class of hang. They run in the order of enum hang_class. */
#pragma once

#include "diagnose/stall.h"

void check_softirq_starved(struct inquiry *inquiry);
void check_reset_stuck(struct inquiry *inquiry);
void check_napi_stuck(struct inquiry *inquiry);
void check_irq_storm(struct inquiry *inquiry);
void check_irq_lost(struct inquiry *inquiry);
void check_bql_leak(struct inquiry *inquiry);
void check_queue_not_woken(struct inquiry *inquiry);
void check_tx_not_completing(struct inquiry *inquiry);
void check_qdisc_not_run(struct inquiry *inquiry);
void check_rx_stalled(struct inquiry *inquiry);
void check_app_not_reading(struct inquiry *inquiry);
void check_drops(struct inquiry *inquiry);

/* For how long a CPU had run no softirq, or taken no interrupt, when the panic began. */
uint64_t cpu_held_for(const struct inquiry *inquiry, const struct cpu_state *cpu);

/* Scheduled, yet on no list and with no thread or busy poller to serve it. */
bool napi_is_unowned(const struct napi *napi);

/* The NAPI whose poll a held CPU is inside, or NULL. Sets `owner` to its device. */
const struct napi *napi_holding(const struct inquiry *inquiry, const struct cpu_state *cpu,
				const struct net_device **owner);
