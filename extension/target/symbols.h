// SPDX-License-Identifier: GPL-2.0-or-later
/* A table of symbols, for a back end that has none of its own. A zeroed one is empty. */
#pragma once

#include "util/vec.h"

struct symbol_entry {
	uint64_t address;
	const char *name;
	uint32_t size;	/* 0 if not known */
	uint32_t owner; /* 0 for the kernel, and a number for each module */
	uint32_t order, same_hash;
};

struct symbols {
	VEC(struct symbol_entry) all;
	char *room;
	size_t room_left;
	uint32_t *buckets, bucket_count;
};

void symbols_add(struct scope *scope, struct symbols *symbols, struct symbol_entry entry,
		 size_t name_length);
/* Call it after the last addition, and before the first search. */
void symbols_index(struct scope *scope, struct symbols *symbols);

/* Of several with that name, the one with the lowest address, as in crash. NULL if none. */
const struct symbol_entry *symbols_named(const struct symbols *symbols, const char *name);
/* The one that covers the address, or NULL. */
const struct symbol_entry *symbols_at(const struct symbols *symbols, uint64_t address);

/* Takes in the kernel's own lines of a System.map or of /proc/kallsyms. */
void symbols_parse(struct scope *scope, struct symbols *symbols, const char *text);
