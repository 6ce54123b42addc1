// SPDX-License-Identifier: GPL-2.0-or-later
/* The target that crash provides. */
#pragma once

#include "target/target.h"

/* Returns NULL, or why this crash cannot be used. */
const char *backend_open(struct target *target, struct scope *scope);

/* For a crash that nobody sits at: load a module's debug info when its types are needed. */
void backend_load_modules(struct target *target, struct scope *scope);

/* Frees what is kept from one command to the next. */
void backend_forget(void);
