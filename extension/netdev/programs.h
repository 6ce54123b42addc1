// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF programs that are attached to a device. They are named, and never run. */
#pragma once

#include "netdev/tables.h"

/* "xdp_filter (id 12)", of a struct bpf_prog; NULL for none. */
const char *program_name(struct target *target, uint64_t program);

/* The device's XDP program, or NULL. */
const char *xdp_program(struct target *target, const struct net_device *device);
/* Since that was loaded; NO_TIME if that is not known. */
uint64_t xdp_program_age(struct snapshot *snapshot, const struct net_device *device);
