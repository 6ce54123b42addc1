// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds every struct irq_desc, in whichever kind of tree this kernel keeps them. */
#pragma once

#include "target/list.h"

/* False if the tree is of an unknown kind or damaged. */
bool irq_tree_collect(struct target *target, struct addresses *descriptors);
/* The entries of any radix tree or xarray of pointers. False if it is damaged. */
bool radix_tree_collect(struct target *target, uint64_t tree, struct addresses *entries);
