// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's types: from the dump's own BTF where it has some, and from debug info for the rest.
 * Each question is asked once. types.c also has the functions on types that target.h declares.
 */
#pragma once

#include "target/target.h"

/* A struct, or what a path into it leads to. */
struct type {
	struct shape shape;

	struct type_home home;
	const char *path, *step;
	const struct btf *btf; /* NULL if it is from debug info */
	bool exists;
	struct type *children, *next;
};

/* Each gives NULL if there is no such thing, or `parent` is NULL. */
struct type *type_find(struct target *target, const struct type_home *home, const char *name);
struct type *type_member(struct target *target, struct type *parent, const char *name,
			 size_t length);
/* Of an array, or what a pointer points to. */
struct type *type_element(struct target *target, struct type *parent);
/* The module whose own BTF described the type, so that crash may not know it. Else NULL. */
const char *type_module(struct target *target, const struct type *type);

/* Whether the dump holds BTF of that module's own. */
bool module_has_btf(struct target *target, const char *module);

/* Looks where `type` came from, so that one of the same name in another module is not taken. */
struct maybe type_enumerator(struct target *target, const struct type *type, const char *name);

/* For the rows of layout.def. `module` may be NULL. */
bool type_place(struct target *target, const char *module, const char *type, const char *name,
		struct member *member);
