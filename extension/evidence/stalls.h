// SPDX-License-Identifier: GPL-2.0-or-later
/* Joins a device's sightings into stalls, and finds how each one ended. */
#pragma once

#include "evidence/evidence.h"

/* Sets the device's stalls, oldest first, and adds them and any loop of resets as subjects. */
void stalls_collect(struct evidence *evidence, struct device_evidence *device);
