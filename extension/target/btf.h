// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module's types from the BTF that the kernel keeps in memory. A support engineer seldom has
 * the modules' debug info loaded, and a distribution builds most drivers as modules.
 */
#pragma once

#include "target/target.h"

bool btf_member(struct target *target, const char *module, const char *type, const char *name,
		struct member *member);
