// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes in place of kallsyms or BTF are refused, or can be searched. */
#include "harness.h"

#include "target/btf.h"
#include "target/kallsyms.h"

#define MEMORY_START 0x10000
#define MEMORY_SIZE 8192

/* The tables lie at the offsets that `struct tables` gives them. */
static const char vmcoreinfo[] = "SYMBOL(kallsyms_relative_base)=10000\n"
				 "SYMBOL(kallsyms_num_syms)=10008\n"
				 "SYMBOL(kallsyms_offsets)=1000c\n"
				 "SYMBOL(kallsyms_token_index)=10018\n"
				 "SYMBOL(kallsyms_token_table)=10218\n"
				 "SYMBOL(kallsyms_names)=10418\n"
				 "SYMBOL(_stext)=81000000\n"
				 "SYMBOL(prb)=81000200\n";

struct tables {
	uint64_t relative_base;
	uint32_t num_syms, offsets[3];
	uint16_t token_index[256];
	char token_table[256][2], names[32];
};

static unsigned char memory[MEMORY_SIZE];

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	(void)context;
	if (address < MEMORY_START || size > MEMORY_SIZE ||
	    address - MEMORY_START > MEMORY_SIZE - size)
		return false;
	memcpy(bytes, memory + (address - MEMORY_START), size);
	return true;
}

static bool read_symbols(struct scope *scope, const void *data, size_t size,
			 struct symbols *symbols)
{
	static const struct target_ops ops = { .read = read_memory };
	struct target target = { &ops, .word_size = 8, .page_size = 4096, .scope = scope };

	memset(memory, 0, sizeof(memory));
	memcpy(memory, data, min_u64(size, sizeof(memory)));
	return kallsyms_read(&target, vmcoreinfo, symbols);
}

void set_up(void)
{
	/* The header; int; struct s { int m; }; a pointer to it; enum { m = 7 }; and the strings.
	 */
	static const uint32_t btf[] = {
		0x1eb9f, 24, 0, 72, 72,	     5, 0, 1 << 24,	4, 32, 1, 4 << 24 | 1, 4,
		3,	 1,  0, 0,  2 << 24, 2, 0, 6 << 24 | 1, 4, 3,  7, 0x6d007300,  0
	};
	struct tables tables = {
		0x81000000, 3, { 0, 0x100, 0x200 }, .names = "\7T_stext\5twork\4Dprb"
	};
	struct symbols symbols = { 0 };
	struct scope scope = { 0 };

	for (uint16_t i = 0; i < 256; i++) {
		tables.token_index[i] = 2 * i;
		tables.token_table[i][0] = (char)i;
	}
	require(read_symbols(&scope, &tables, sizeof(tables), &symbols));
	require(same_text(symbols_at(&symbols, 0x81000108)->name, "work"));
	require(btf_open(&scope, btf, sizeof(btf), NULL, 8));
	scope_release(&scope);
	add_seed(&tables, sizeof(tables));
	add_seed(btf, sizeof(btf));
	add_seed("81000000 T _stext\n", strlen("81000000 T _stext\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct scope scope = { 0 };
	struct symbols symbols = { 0 }, parsed = { 0 };
	const struct btf *btf = btf_open(&scope, data, size, NULL, 8);
	const struct btf *module = btf ? btf_open(&scope, data, size, btf, 8) : NULL;
	struct shape shape;
	int64_t value;

	if (read_symbols(&scope, data, size, &symbols))
		vec_each(entry, &symbols.all)
			require(symbols_named(&symbols, entry->name) &&
				symbols_at(&symbols, entry->address)->address == entry->address);
	symbols_parse(&scope, &parsed,
		      scope_printf(&scope, "%.*s", (int)size, (const char *)memory));
	symbols_index(&scope, &parsed);
	symbols_at(&parsed, 0x81000108);
	btf_describe(btf, "s.m", NULL, &shape);
	btf_describe(module, "s.m[].m", "m", &shape);
	btf_enumerator(module, "m", &value);
	scope_release(&scope);
	return 0;
}
