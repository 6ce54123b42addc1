// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * BTF, the compact types that a kernel keeps in memory for itself and its modules. A support
 * engineer seldom has the modules' debug info loaded, and gdb is slow to search that of vmlinux.
 */
#pragma once

#include "target/shape.h"
#include "util/scope.h"

struct btf;

enum btf_answer {
	BTF_FOUND,
	BTF_NO_NAME,
	BTF_NO_MEMBER,
	/* Several things have that name, and they differ. */
	BTF_AMBIGUOUS
};

/* NULL if the data is not whole. The data must last. A module's BTF builds on `base`. */
const struct btf *btf_open(struct scope *scope, const void *data, size_t size,
			   const struct btf *base, size_t word_size);

/* Both look among a module's own types first. `marker` is that of a struct type_home. */
enum btf_answer btf_describe(const struct btf *btf, const char *path, const char *marker,
			     struct shape *shape);
enum btf_answer btf_enumerator(const struct btf *btf, const char *name, int64_t *value);
