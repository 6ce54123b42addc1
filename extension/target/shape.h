// SPDX-License-Identifier: GPL-2.0-or-later
/* The one question that a source of types answers, be it BTF or debug info. */
#pragma once

#include "util/base.h"

/* Where to look for a type whose name other modules may use too. */
struct type_home {
	const char *module; /* NULL for vmlinux */
	/* A member that the wanted struct has and others of its name lack, or NULL. */
	const char *marker;
	/* The address of a function that uses the type, or 0. */
	uint64_t code;
};

enum shape_kind {
	SHAPE_NUMBER,
	SHAPE_POINTER,
	SHAPE_ARRAY,
	SHAPE_STRUCT
};

/*
 * What a path leads to. A path is a struct's name and then steps: ".member", or "[]" for an
 * array's element or a pointer's target, as in "igb_adapter.tx_ring[][].count".
 */
struct shape {
	enum shape_kind kind;
	size_t size;
	/* From the start of the struct that holds it. `bit_size` is 0 but for a bit-field. */
	uint64_t bit_offset;
	unsigned bit_size;
	char name[64]; /* of a struct; may be empty */
};
