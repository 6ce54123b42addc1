// SPDX-License-Identifier: GPL-2.0-or-later
/* The back end that needs no crash: a kernel's memory, with its own symbols and BTF. */
#pragma once

#include "program/inputs.h"
#include "target/target.h"

/* Fills in `target`, or returns why the dump needs crash. */
const char *kernel_open(const struct inputs *inputs, struct target *target);

/* For a target that has only what its BTF says, or no types at all. */
extern const struct target_ops ops_without_debug_info;
