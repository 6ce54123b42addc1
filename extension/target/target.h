// SPDX-License-Identifier: GPL-2.0-or-later
/* The seam between the analysis and whatever holds the kernel: crash, or a test's fake. */
#pragma once

#include "target/layout.h"
#include "target/shape.h"
#include "util/mask.h"
#include "util/warnings.h"

/* Bounds on what a dump may claim, set well above real machines. */
#define MAX_CPUS 65536
#define MAX_DEVICES 2000000

#define SYMBOL_NAME_SIZE 256

struct task_entry {
	uint64_t address;
	int32_t pid;
	char comm[17];
};

struct target_ops {
	bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
	/* The physical address of the memory that a struct page stands for. */
	bool (*page_start)(void *context, uint64_t page, uint64_t *physical);
	bool (*read_physical)(void *context, uint64_t physical, void *bytes, size_t size);
	bool (*symbol)(void *context, const char *name, uint64_t *address);
	/* `name` has SYMBOL_NAME_SIZE bytes. */
	bool (*symbolize)(void *context, uint64_t address, char *name, uint64_t *offset);
	bool (*member)(void *context, const char *type, const char *name, struct member *member);
	bool (*type_size)(void *context, const char *type, size_t *size);
	bool (*enumerator)(void *context, const struct type_home *home, const char *name,
			   int64_t *value);
	/* `scope` is for what it needs on the way. */
	bool (*describe)(void *context, struct scope *scope, const struct type_home *home,
			 const char *path, struct shape *shape);
	/* The text belongs to `scope`. */
	const char *(*prototype)(void *context, struct scope *scope, const char *function);
	/* Loads a module's debug info, if it can be found. NULL where that is left to the user. */
	bool (*load_module)(void *context, const char *module);
	/* False past the last task. */
	bool (*task)(void *context, size_t index, struct task_entry *task);
	/* Lets a live system move on. */
	void (*pause)(void *context, unsigned milliseconds);
	/* Called often during long work. `done` of `total` pages is for a progress display. */
	bool (*cancelled)(void *context, uint64_t done, uint64_t total);
};

struct symbol {
	const char *name; /* NULL if no symbol covers the address */
	uint64_t offset;
	const char *text; /* "name+0x1c", or the address in hex */
};

/* What has been looked up. It holds until other debug info is loaded. */
struct learned {
	struct scope *scope;
	struct layout_cache layout;
	struct type_index *types;
	/* crash goes through every symbol to find a module's, or that one is missing. */
	struct intern_table symbol_names;
	VEC(struct maybe) symbol_addresses;
};

struct target {
	/* Set by the backend. */
	const struct target_ops *ops;
	void *context;
	size_t word_size, page_size, stack_size;
	const char *release, *machine; /* as uname has them */
	bool live, has_module_debug_info;
	/* It describes only some members of each struct, so a missing one is no news. */
	bool has_few_types;
	/* Why it holds only a part of the evidence, or NULL. The verdict is then never clear. */
	const char *lack;
	/* It stands for a saved trace or log, and has none of the kernel's memory. */
	bool has_no_state;
	/* That of earlier commands; or NULL, and target_init() starts afresh. */
	struct learned *learned;

	/* Set by target_init(). */
	struct scope *scope;
	struct warnings *warnings;
	bool big_endian, swap;
	uint32_t cpu_count;
	/* NULL unless the command has `mask`. */
	struct mask *mask;

	bool cancelled, named_as_gone[FIELD_COUNT];
	uint64_t pages_done, pages_total;
	struct map symbols;
	uint64_t *percpu_offsets;
};

void target_init(struct target *target, struct scope *scope, struct warnings *warnings);

/* Once true it stays true, and every loop winds up. */
bool target_cancelled(struct target *target);

void target_pause(struct target *target, unsigned milliseconds);

bool target_read(struct target *target, uint64_t address, void *bytes, size_t size);
struct maybe target_uint(struct target *target, uint64_t address, size_t size);
struct maybe target_word(struct target *target, uint64_t address);

/* The string at `address` as it is, and made safe to print. NULL if unreadable or unterminated. */
char *target_raw_string(struct target *target, uint64_t address, size_t limit);
const char *target_string(struct target *target, uint64_t address, size_t limit);

struct maybe target_symbol(struct target *target, const char *name);
/* The value of a global variable. */
struct maybe target_variable(struct target *target, const char *name, size_t size);
const struct symbol *target_symbolize(struct target *target, uint64_t address);

/* `module` is NULL for vmlinux. The size is 0 if the type is unknown. */
struct maybe target_module_enumerator(struct target *target, const char *module, const char *name);
size_t target_module_type_size(struct target *target, const char *module, const char *type);

static inline struct maybe target_enumerator(struct target *target, const char *name)
{
	return target_module_enumerator(target, NULL, name);
}

static inline size_t target_type_size(struct target *target, const char *type)
{
	return target_module_type_size(target, NULL, type);
}

/* A function's type as gdb words it, such as "int (struct sk_buff **, bool)"; NULL if unknown. */
const char *target_prototype(struct target *target, const char *function);

/* Where one CPU's copy of a per-CPU variable or allocation lies; 0 if that is not known. */
uint64_t target_percpu(struct target *target, struct maybe base, uint32_t cpu);
