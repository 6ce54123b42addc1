// SPDX-License-Identifier: GPL-2.0-or-later
/* What crash and its gdb know of types. These are members of struct target_ops. */
#pragma once

#include "target/target.h"

bool debug_member(void *context, const char *type, const char *name, struct member *member);
bool debug_type_size(void *context, const char *type, size_t *size);
bool debug_enumerator(void *context, const struct type_home *home, const char *name,
		      int64_t *value);
bool debug_describe(void *context, struct scope *scope, const struct type_home *home,
		    const char *path, struct shape *shape);
const char *debug_prototype(void *context, struct scope *scope, const char *function);

/* As `mod -s`. False if the dump has no such module, or crash finds no file for it. */
bool debug_load_module(void *context, const char *module);

/* The files that gdb has open, which `mod -s` and `mod -d` change. NULL if it does not say. */
const char *debug_files(struct scope *scope);
