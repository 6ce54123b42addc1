// SPDX-License-Identifier: GPL-2.0-or-later
/* What the readers of the kernel's tables share. */
#pragma once

#include "netdev/snapshot.h"
#include "target/object.h"

/* For one hash table, tree or list; well above real machines. */
#define MAX_ENTRIES ((uint64_t)1 << 26)

#define FAMILY_IPV4 2
#define FAMILY_IPV6 10

/* True the first time. The table then counts as known, until its reader says otherwise. */
bool table_begin(struct table *table);
/* `module` is NULL if the types are the kernel's own. */
void table_lacks_types(struct target *target, struct table *table, const char *module);
const char *format_missing_types(struct scope *scope, const char *module);
/* Warns, unless the kernel is running: there tables change while they are read. */
void table_is_damaged(struct target *target, struct table *table, const char *what,
		      uint64_t address);

/* The first of some paths, with spaces between them, that this kernel has. */
struct object object_pick(struct object from, const char *paths);

static inline struct maybe object_read(struct object from, const char *paths)
{
	return object_number(object_pick(from, paths));
}

/* A __be16; 0 if it is unreadable. */
uint16_t object_port(struct object port);

/* The offset of a member, however deep, that no pointer leads to. */
struct maybe object_offset(struct object holder, const char *paths);

/* The sum over all CPUs of a number, whose address is a per-CPU one. */
struct maybe percpu_sum(struct target *target, uint64_t address, size_t size);
struct maybe object_percpu_sum(struct object number);

/* A struct of a module, which may be built in. `function` is one of its own that uses the type. */
struct object module_object(struct target *target, const char *module, const char *function,
			    const char *type, uint64_t address);
/* net_generic(): a module's part of a namespace, by the variable that holds its id. */
uint64_t net_private(struct target *target, uint64_t net, const char *id);

struct buckets {
	/* `first` is the address of the first bucket's pointer. */
	uint64_t first, count, stride;
	/* Where an entry has its link, and whether that points to the next entry, not its link. */
	uint64_t link;
	bool links_entries;
	/* Each chain ends in an odd marker, so a NULL is a page that was lost. */
	bool nulls;
};

/* Returns false for what cannot be an entry, which ends that chain. */
typedef bool entry_visitor(void *context, uint64_t entry);

/* Visits each entry of a hash table. Returns false if any part of it is damaged. */
bool buckets_walk(struct target *target, struct buckets buckets, entry_visitor *visit,
		  void *context);

/* The same for a single hlist. */
static inline bool chain_walk(struct target *target, uint64_t head, uint64_t link,
			      entry_visitor *visit, void *context)
{
	return buckets_walk(target, (struct buckets){ head, 1, target->word_size, .link = link },
			    visit, context);
}
