// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "target/kallsyms.h"

#include <elf.h>
#include <stdio.h>

#include "target/list.h"
#include "target/object.h"

#define MAX_SYMBOLS ((uint64_t)2 << 20)
#define MAX_MODULES 10000
#define MAX_STRINGS ((uint64_t)32 << 20)
#define TOKENS 256
#define MAX_TOKEN 128
#define PIECE 4096

const char *vmcoreinfo_value(const char *vmcoreinfo, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = vmcoreinfo; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (strncmp(line, key, length) == 0 && line[length] == '=')
			return line + length + 1;
	}
	return NULL;
}

struct maybe vmcoreinfo_symbol(const char *vmcoreinfo, const char *name)
{
	char key[64];

	snprintf(key, sizeof(key), "SYMBOL(%s)", name);

	const char *value = vmcoreinfo_value(vmcoreinfo, key);

	return value ? known(strtoull(value, NULL, 16)) : UNKNOWN;
}

bool symbols_fit(const struct symbols *symbols, const char *vmcoreinfo)
{
	/* They lie in text, data and bss, so another build moves at least one of them. */
	static const char *const names[] = { "_stext",	  "init_uts_ns", "prb",		  "log_buf",
					     "clear_seq", "clear_idx",	 "vmap_area_list" };
	size_t agreed = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct maybe stated = vmcoreinfo_symbol(vmcoreinfo, names[i]);
		const struct symbol_entry *entry = symbols_named(symbols, names[i]);
		bool agrees = false;

		/* A static variable may share its name with others. */
		for (; entry && !agrees;
		     entry = entry->same_hash ? &symbols->all.items[entry->same_hash - 1] : NULL)
			agrees = entry->address == stated.value && same_text(entry->name, names[i]);
		if (stated.known && !agrees && symbols_named(symbols, names[i]))
			return false;
		agreed += stated.known && agrees;
	}
	return agreed >= 2;
}

/* kallsyms_names has no stated size, so it is read a piece at a time. */
struct byte_stream {
	struct target *target;
	uint64_t address;
	size_t next, end;
	bool failed;
	unsigned char piece[PIECE];
};

static inline unsigned next_byte(struct byte_stream *stream)
{
	if (stream->next == stream->end) {
		stream->next = 0;
		stream->end = PIECE - stream->address % PIECE;
		stream->failed |=
			!target_read(stream->target, stream->address, stream->piece, stream->end);
		stream->address += stream->end;
	}
	return stream->piece[stream->next++];
}

struct token {
	const char *text;
	size_t length;
};

static bool read_tokens(struct target *target, const char *vmcoreinfo, struct token *tokens)
{
	uint64_t table = vmcoreinfo_symbol(vmcoreinfo, "kallsyms_token_table").value;
	uint64_t index = vmcoreinfo_symbol(vmcoreinfo, "kallsyms_token_index").value;

	for (uint64_t i = 0; i < TOKENS; i++) {
		struct maybe offset = target_uint(target, index + 2 * i, 2);

		tokens[i].text = target_raw_string(target, table + offset.value, MAX_TOKEN);
		if (!offset.known || !tokens[i].text)
			return false;
		tokens[i].length = strlen(tokens[i].text);
	}
	return true;
}

/* Each entry's address is left as its place in the kernel's table. */
static bool read_names(struct target *target, const char *vmcoreinfo, uint64_t count,
		       struct symbols *symbols)
{
	struct byte_stream *stream = scope_new(target->scope, struct byte_stream);
	struct token tokens[TOKENS];
	char name[SYMBOL_NAME_SIZE + MAX_TOKEN];

	stream->target = target;
	stream->address = vmcoreinfo_symbol(vmcoreinfo, "kallsyms_names").value;
	if (!read_tokens(target, vmcoreinfo, tokens))
		return false;
	for (uint64_t i = 0; i < count && !stream->failed; i++) {
		size_t left = next_byte(stream), length = 0;

		/* A long name's length takes a second byte. */
		if (left & 0x80)
			left = (left & 0x7f) | next_byte(stream) << 7;
		if (!left || left > 2 * (size_t)SYMBOL_NAME_SIZE)
			return false;
		while (left--) {
			const struct token *token = &tokens[next_byte(stream)];

			for (size_t at = 0; at < token->length && length < sizeof(name); at++)
				name[length++] = token->text[at];
		}
		/* The first character is the symbol's type. */
		if (length)
			symbols_add(target->scope, symbols,
				    (struct symbol_entry){ .address = i, .name = name + 1 },
				    length - 1);
	}
	return !stream->failed;
}

/* No symbol says which of these a kernel uses, so each is tried on _stext. */
enum encoding {
	ABSOLUTE,
	FROM_BASE,
	/* CONFIG_KALLSYMS_ABSOLUTE_PERCPU: only the negative offsets count from the base. */
	ABSOLUTE_PERCPU,
	FROM_ITS_PLACE,
	ENCODING_COUNT
};

struct address_table {
	uint64_t start, base;
	size_t item_size;
	const unsigned char *items;
	bool swap;
};

static uint64_t address_of(const struct address_table *table, enum encoding encoding,
			   uint64_t index)
{
	uint64_t item =
		load_uint(table->items + index * table->item_size, table->item_size, table->swap);
	int64_t offset = sign_extend(item, table->item_size);

	switch (encoding) {
	case FROM_BASE:
		return table->base + item;
	case ABSOLUTE_PERCPU:
		return offset >= 0 ? item : table->base - 1 - (uint64_t)offset;
	case FROM_ITS_PLACE:
		return table->start + index * table->item_size + (uint64_t)offset;
	default:
		return item;
	}
}

static bool read_addresses(struct target *target, const char *vmcoreinfo, uint64_t count,
			   struct symbols *symbols)
{
	struct maybe offsets = vmcoreinfo_symbol(vmcoreinfo, "kallsyms_offsets");
	struct address_table table = {
		offsets.known ? offsets.value
			      : vmcoreinfo_symbol(vmcoreinfo, "kallsyms_addresses").value,
		target_word(target, vmcoreinfo_symbol(vmcoreinfo, "kallsyms_relative_base").value)
			.value,
		offsets.known ? 4 : target->word_size, .swap = target->swap
	};
	unsigned char *items = scope_alloc(target->scope, count, table.item_size);
	uint64_t stext = vmcoreinfo_symbol(vmcoreinfo, "_stext").value;
	enum encoding encoding = ENCODING_COUNT;

	table.items = items;
	if (!target_read(target, table.start, items, count * table.item_size))
		return false;
	vec_each(entry, &symbols->all) {
		if (!same_text(entry->name, "_stext"))
			continue;
		for (encoding = ABSOLUTE; encoding < ENCODING_COUNT; encoding++)
			if (address_of(&table, encoding, entry->address) == stext)
				break;
		break;
	}

	uint64_t before = 0;

	/* The kernel sorts the table, so anything else is damage. */
	vec_each(entry, &symbols->all) {
		entry->address = address_of(&table, encoding, entry->address);
		if (entry->address < before)
			return false;
		before = entry->address;
	}
	scope_free(target->scope, items);
	return encoding != ENCODING_COUNT;
}

bool kallsyms_read(struct target *target, const char *vmcoreinfo, struct symbols *symbols)
{
	uint64_t count =
		target_uint(target, vmcoreinfo_symbol(vmcoreinfo, "kallsyms_num_syms").value, 4)
			.value;

	if (!count || count > MAX_SYMBOLS || !read_names(target, vmcoreinfo, count, symbols) ||
	    !read_addresses(target, vmcoreinfo, count, symbols))
		return false;
	symbols_index(target->scope, symbols);
	return symbols_fit(symbols, vmcoreinfo);
}

#define ELF_MEMBER(target, item, member)                                                           \
	((target)->word_size == 8 ? load_uint((item) + offsetof(Elf64_Sym, member),                \
					      sizeof(((Elf64_Sym *)0)->member), (target)->swap)    \
				  : load_uint((item) + offsetof(Elf32_Sym, member),                \
					      sizeof(((Elf32_Sym *)0)->member), (target)->swap))

static void read_module(struct target *target, struct object tables, uint32_t owner,
			struct symbols *symbols)
{
	uint64_t count = object_number(object_get(tables, "num_symtab")).value;
	uint64_t strtab = object_number(object_get(tables, "strtab")).value, last_name = 0;
	size_t size = target->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);

	if (!count || count > MAX_SYMBOLS - symbols->all.count)
		return;

	unsigned char *items = scope_alloc(target->scope, count, size), *end = items + count * size;
	bool is_read = target_read(target, object_number(object_get(tables, "symtab")).value, items,
				   count * size);

	for (const unsigned char *item = items; is_read && item < end; item += size)
		last_name = max_u64(last_name, ELF_MEMBER(target, item, st_name));

	const char *last = is_read && last_name < MAX_STRINGS
				   ? target_raw_string(target, strtab + last_name, PIECE)
				   : NULL;
	char *names = last ? scope_alloc(target->scope, last_name + strlen(last) + 1, 1) : NULL;

	is_read = last && target_read(target, strtab, names, last_name + strlen(last));
	for (const unsigned char *item = items; is_read && item < end; item += size) {
		const char *name = names + ELF_MEMBER(target, item, st_name);

		if (ELF_MEMBER(target, item, st_shndx) != SHN_UNDEF)
			symbols_add(
				target->scope, symbols,
				(struct symbol_entry){ ELF_MEMBER(target, item, st_value), name,
						       (uint32_t)ELF_MEMBER(target, item, st_size),
						       .owner = owner },
				strnlen(name, SYMBOL_NAME_SIZE));
	}
	scope_free(target->scope, names);
	scope_free(target->scope, items);
}

void kallsyms_read_modules(struct target *target, struct symbols *symbols, struct lines *names)
{
	struct addresses modules = { 0 };
	struct member link;

	if (type_place(target, NULL, "module", "list", &link))
		list_collect_at(target, target_symbol(target, "modules").value, link.offset,
				MAX_MODULES, &modules);
	vec_each(address, &modules) {
		struct object module = object_at(target, NULL, "module", *address);
		const char *name = object_text(object_get(module, "name"));

		*vec_push(target->scope, names) = name ? name : "?";
		if (!target_cancelled(target))
			read_module(target, object_get(module, "kallsyms"), (uint32_t)names->count,
				    symbols);
	}
	symbols_index(target->scope, symbols);
}
