// SPDX-License-Identifier: GPL-2.0-or-later
/* Bounded walks of the kernel's red-black trees. */
#pragma once

#include "target/list.h"

/* Appends the nodes under `root` in order. False if the tree is broken or larger than `bound`. */
bool tree_collect(struct target *target, uint64_t root, size_t bound, struct addresses *nodes);
