// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/mman.h>

#include "fake/parts.h"

/* Room for a few rings and everything else. Only the pages that are written cost anything. */
static size_t memory_size(const struct fake *kernel)
{
	const struct fake_machine *machine = &kernel->machine;

	return ((size_t)48 << 20) +
	       4 * (machine->ring_pages + 2) * machine->cpus * machine->page_size;
}

void fake_misuse(const char *what, const char *name)
{
	fprintf(stderr, "fake kernel: %s: %s\n", what, name);
	abort();
}

void memory_open(struct fake *kernel)
{
	kernel->base = kernel->machine.word_size == 8 ? UINT64_C(0xffff888000000000) : 0x80000000;
	kernel->memory = mmap(NULL, memory_size(kernel), PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (kernel->memory == MAP_FAILED)
		fake_misuse("out of", "address space");
}

void memory_close(struct fake *kernel)
{
	munmap(kernel->memory, memory_size(kernel));
}

static uint64_t round_up(uint64_t value, size_t multiple)
{
	return (value + multiple - 1) / multiple * multiple;
}

uint64_t fake_alloc(struct fake *kernel, size_t size, size_t alignment)
{
	uint64_t start = round_up(kernel->used, alignment);

	kernel->used = start + size;
	if (kernel->used > memory_size(kernel))
		fake_misuse("out of", "memory");
	return kernel->base + start;
}

unsigned char *fake_bytes(struct fake *kernel, uint64_t address)
{
	if (address - kernel->base > kernel->used)
		fake_misuse("no such", "address");
	return kernel->memory + (address - kernel->base);
}

bool memory_read(void *context, uint64_t address, void *bytes, size_t size)
{
	struct fake *kernel = context;
	size_t page_size = kernel->machine.page_size;
	uint64_t end = round_up(kernel->used, page_size);
	uint64_t start = address - kernel->base;

	kernel->reads++;
	if (start >= end || size > end - start)
		return false;
	for (uint64_t page = address / page_size; page * page_size < address + size; page++)
		if (map_get(&kernel->excluded, page))
			return false;
	memcpy(bytes, kernel->memory + start, size);
	return true;
}

void fake_exclude(struct fake *kernel, uint64_t address)
{
	map_mark(&kernel->scope, &kernel->excluded, address / kernel->machine.page_size);
}

void fake_store(const struct fake *kernel, unsigned char *bytes, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size && i < sizeof(value); i++)
		bytes[kernel->machine.big_endian ? size - 1 - i : i] =
			(unsigned char)(value >> 8 * i);
}

void fake_put(struct fake *kernel, uint64_t address, size_t size, uint64_t value)
{
	fake_store(kernel, fake_bytes(kernel, address), size, value);
}

uint64_t fake_get(struct fake *kernel, uint64_t address, size_t size)
{
	const unsigned char *bytes = fake_bytes(kernel, address);
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[kernel->machine.big_endian ? i : size - 1 - i];
	return value;
}

uint64_t fake_string(struct fake *kernel, const char *text)
{
	uint64_t address = fake_alloc(kernel, strlen(text) + 1, 1);

	memcpy(fake_bytes(kernel, address), text, strlen(text) + 1);
	return address;
}

uint64_t fake_list_init(struct fake *kernel, uint64_t head)
{
	size_t word = kernel->machine.word_size;

	fake_put(kernel, head, word, head);
	fake_put(kernel, head + word, word, head);
	return head;
}

void fake_list_add(struct fake *kernel, uint64_t after, uint64_t node)
{
	size_t word = kernel->machine.word_size;
	uint64_t next = fake_get(kernel, after, word);

	fake_put(kernel, node, word, next);
	fake_put(kernel, node + word, word, after);
	fake_put(kernel, next + word, word, node);
	fake_put(kernel, after, word, node);
}

void fake_list_append(struct fake *kernel, uint64_t head, uint64_t node)
{
	size_t word = kernel->machine.word_size;

	fake_list_add(kernel, fake_get(kernel, head + word, word), node);
}

static uint64_t add_symbol(struct fake *kernel, const char *name, uint64_t value, size_t size)
{
	*vec_push(&kernel->scope, &kernel->symbols) =
		(struct fake_symbol){ scope_printf(&kernel->scope, "%s", name), value, size, NULL };
	return value;
}

uint64_t fake_define(struct fake *kernel, const char *symbol, size_t size)
{
	return add_symbol(kernel, symbol, fake_alloc(kernel, size, 8), size);
}

void fake_enumerator(struct fake *kernel, const char *name, uint64_t value)
{
	add_symbol(kernel, name, value, 0);
}

const struct fake_symbol *memory_symbol(struct fake *kernel, const char *name)
{
	vec_each(symbol, &kernel->symbols)
		if (same_text(symbol->name, name))
			return symbol;
	return NULL;
}

uint64_t fake_lookup(struct fake *kernel, const char *name)
{
	const struct fake_symbol *symbol = memory_symbol(kernel, name);

	return symbol ? symbol->value : 0;
}

void fake_undefine(struct fake *kernel, const char *name)
{
	vec_each(symbol, &kernel->symbols)
		if (same_text(symbol->name, name))
			symbol->name = "";
}
