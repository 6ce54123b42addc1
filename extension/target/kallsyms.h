// SPDX-License-Identifier: GPL-2.0-or-later
/* The symbols that a kernel keeps in its own memory. */
#pragma once

#include "target/symbols.h"
#include "target/target.h"

/* The address in the line "SYMBOL(name)=" of a vmcoreinfo. */
struct maybe vmcoreinfo_symbol(const char *vmcoreinfo, const char *name);
/* What follows "key=", or NULL. It ends with its line. */
const char *vmcoreinfo_value(const char *vmcoreinfo, const char *key);

/* Whether the symbols lie where the vmcoreinfo has them, so that they are this kernel's. */
bool symbols_fit(const struct symbols *symbols, const char *vmcoreinfo);

/*
 * Fills and indexes `symbols` from the tables that the vmcoreinfo names, as it does since
 * Linux 6.0. Returns false if they are missing or damaged. It uses no symbol or type of `target`.
 */
bool kallsyms_read(struct target *target, const char *vmcoreinfo, struct symbols *symbols);

/* The same for the loaded modules, whose names are added to `names`. It needs the kernel's types.
 */
void kallsyms_read_modules(struct target *target, struct symbols *symbols, struct lines *names);
