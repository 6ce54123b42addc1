// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds every struct irq_desc, in whichever kind of tree this kernel keeps them. */
#pragma once

#include "target/list.h"

/* False if the tree is of an unknown kind or damaged. */
bool irq_tree_collect(struct target *target, struct addresses *descriptors);
