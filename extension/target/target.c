// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/target.h"

#include "util/text.h"

/* The CPU count is a small number, which also shows the byte order. */
static void probe_cpus_and_byte_order(struct target *target)
{
	struct maybe symbol = target_symbol(target, "nr_cpu_ids");
	struct maybe count = target_uint(target, symbol.value, 4);

	target->cpu_count = 1;
	if (!symbol.known)
		return;
	if (count.value >= MAX_CPUS) {
		count.value = __builtin_bswap32((uint32_t)count.value);
		target->swap = count.value < MAX_CPUS;
	}
	if (count.value && count.value < MAX_CPUS)
		target->cpu_count = (uint32_t)count.value;
	else
		warn(target->warnings, "the number of CPUs is unreadable; only CPU 0 is shown");
}

void target_init(struct target *target, struct scope *scope, struct warnings *warnings)
{
	target->scope = scope;
	target->warnings = warnings;
	target->mask = NULL;
	memset(target->named_as_gone, 0, sizeof(target->named_as_gone));
	if (!target->learned) {
		target->learned = scope_new(scope, struct learned);
		target->learned->scope = scope;
	}
	if (target->lack)
		warn(warnings, "%s", target->lack);
	if (!target->has_no_state)
		probe_cpus_and_byte_order(target);
	target->big_endian = HOST_IS_BIG_ENDIAN != target->swap;
}

bool target_cancelled(struct target *target)
{
	if (!target->cancelled)
		target->cancelled = target->ops->cancelled(target->context, target->pages_done,
							   target->pages_total);
	return target->cancelled;
}

void target_pause(struct target *target, unsigned milliseconds)
{
	if (!target_cancelled(target))
		target->ops->pause(target->context, milliseconds);
}

bool target_read(struct target *target, uint64_t address, void *bytes, size_t size)
{
	/* A NULL pointer plus a member's offset, or an error code, is no address. */
	if (address < target->page_size || address + size < address || !size)
		return false;
	return target->ops->read(target->context, address, bytes, size);
}

struct maybe target_uint(struct target *target, uint64_t address, size_t size)
{
	unsigned char bytes[8];

	if (!is_integer_size(size) || !target_read(target, address, bytes, size))
		return UNKNOWN;
	return known(load_uint(bytes, size, target->swap));
}

struct maybe target_word(struct target *target, uint64_t address)
{
	return target_uint(target, address, target->word_size);
}

char *target_raw_string(struct target *target, uint64_t address, size_t limit)
{
	/* Aligned pieces never reach into the next page, which may be missing. */
	const size_t piece = 256;
	char *text = NULL;

	for (size_t length = 0; length < limit;) {
		size_t size = min_u64(piece - (address + length) % piece, limit - length);

		text = scope_resize(target->scope, text, length + size, 1);
		if (!target_read(target, address + length, text + length, size))
			break;
		if (memchr(text + length, '\0', size))
			return text;
		length += size;
	}
	scope_free(target->scope, text);
	return NULL;
}

const char *target_string(struct target *target, uint64_t address, size_t limit)
{
	char *raw = target_raw_string(target, address, limit);
	const char *escaped = raw ? text_escape(target->scope, raw, limit) : NULL;

	scope_free(target->scope, raw);
	return escaped;
}

struct maybe target_symbol(struct target *target, const char *name)
{
	struct learned *learned = target->learned;
	uint32_t id = intern_find(&learned->symbol_names, name, strlen(name));
	uint64_t address;

	if (!id) {
		struct maybe found = target->ops->symbol(target->context, name, &address)
					     ? known(address)
					     : UNKNOWN;

		id = intern(learned->scope, &learned->symbol_names, name, strlen(name));
		*vec_reach(learned->scope, &learned->symbol_addresses, id) = found;
	}
	return learned->symbol_addresses.items[id];
}

struct maybe target_variable(struct target *target, const char *name, size_t size)
{
	return target_uint(target, target_symbol(target, name).value, size);
}

const struct symbol *target_symbolize(struct target *target, uint64_t address)
{
	struct symbol *symbol = map_get(&target->symbols, address);
	char name[SYMBOL_NAME_SIZE];

	if (symbol)
		return symbol;
	symbol = scope_new(target->scope, struct symbol);
	if (target->ops->symbolize(target->context, address, name, &symbol->offset)) {
		symbol->name = text_escape(target->scope, name, sizeof(name));
		symbol->text =
			scope_printf(target->scope, "%s+0x%" PRIx64, symbol->name, symbol->offset);
	} else {
		symbol->text = scope_printf(target->scope, "0x%" PRIx64, address);
	}
	map_put(target->scope, &target->symbols, address, symbol);
	return symbol;
}

const char *target_prototype(struct target *target, const char *function)
{
	return target->ops->prototype(target->context, target->scope, function);
}

#define NO_OFFSET UINT64_MAX

static void load_percpu_offsets(struct target *target)
{
	struct maybe table = target_symbol(target, "__per_cpu_offset");

	target->percpu_offsets = scope_array(target->scope, target->cpu_count, uint64_t);
	/* A kernel built for one CPU has no table, and its variables lie at their symbols. */
	for (uint32_t cpu = 0; table.known && cpu < target->cpu_count; cpu++) {
		struct maybe offset = target_word(target, table.value + cpu * target->word_size);

		target->percpu_offsets[cpu] = offset.known ? offset.value : NO_OFFSET;
	}
}

uint64_t target_percpu(struct target *target, struct maybe base, uint32_t cpu)
{
	if (!target->percpu_offsets)
		load_percpu_offsets(target);
	if (!base.known || cpu >= target->cpu_count || target->percpu_offsets[cpu] == NO_OFFSET)
		return 0;

	uint64_t address = base.value + target->percpu_offsets[cpu];

	return target->word_size == 4 ? (uint32_t)address : address;
}
