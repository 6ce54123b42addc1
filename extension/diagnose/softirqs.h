// SPDX-License-Identifier: GPL-2.0-or-later
/* What each CPU was doing about its softirqs, and which NAPI it was polling. */
#pragma once

#include "analysis/host.h"

struct cpu_softirqs {
	const struct cpu_state *state;
	/* For how long it had taken no interrupt, and run no softirq. */
	struct age irqs_off_for, starved_for;
	struct truth in_net_rx;
	/* By the trace: when it entered NET_RX and did not leave, or raised it and did not enter.
	 */
	uint64_t entered_at, raised_at;
	/* The NAPI whose poll it has been inside for a stall time, or NULL. */
	const struct host_napi *stuck_in;
	const struct host_device *stuck_on;
};

struct softirqs {
	VEC(struct cpu_softirqs) cpus;
	/*
	 * The core unlinks a NAPI while it polls it, so each CPU that may have been polling can
	 * account for one NAPI that is scheduled and on no poll_list.
	 */
	size_t cpus_polling, napis_on_no_list;
};

const struct softirqs *softirqs_find(const struct host *host);

/* With NULL, whether all the device's NAPIs are. */
struct truth napi_is_idle(const struct host_device *device, const struct host_napi *napi);
