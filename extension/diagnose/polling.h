// SPDX-License-Identifier: GPL-2.0-or-later
/* Who polls which NAPI. The core unlinks a NAPI while it polls it, so that one looks abandoned. */
#pragma once

#include "evidence/evidence.h"

/* The NAPI whose poll the CPU is inside, or NULL. Sets `owner` to its device. */
const struct napi_evidence *napi_polled_by(const struct evidence *evidence,
					   const struct cpu_evidence *cpu,
					   const struct device_evidence **owner);

/* Whether that NAPI is known to be idle; with NULL, whether all the device's are. */
bool napi_is_idle(const struct device_evidence *device, const struct napi_evidence *napi);
