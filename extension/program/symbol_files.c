// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/symbol_files.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "program/file_kind.h"
#include "program/process.h"
#include "target/kallsyms.h"

static void read_symtab(const char *path, struct symbols *symbols)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *table = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
					  ? elf_getdata(section, NULL)
					  : NULL;

		for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (name && symbol.st_shndx != SHN_UNDEF &&
			    GELF_ST_TYPE(symbol.st_info) != STT_FILE)
				symbols_add(&program_scope, symbols,
					    (struct symbol_entry){ .address = symbol.st_value,
								   .name = name },
					    strlen(name));
		}
	}
	elf_end(elf);
	close(fd);
}

bool symbols_of_file(const char *path, const char *vmcoreinfo, struct symbols *symbols)
{
	uint64_t linked_at = 0, start = 0;

	*symbols = (struct symbols){ 0 };
	if (file_examine(path).kind == FILE_VMLINUX)
		read_symtab(path, symbols);
	else
		symbols_parse(&program_scope, symbols, read_whole_file(path));
	vec_each(entry, &symbols->all) {
		linked_at = same_text(entry->name, "_stext") ? entry->address : linked_at;
		start = same_text(entry->name, "_text") ? entry->address : start;
	}

	uint64_t moved_by = vmcoreinfo_symbol(vmcoreinfo, "_stext").value - linked_at;

	/* What lies below the text is an offset into the per-CPU areas, or a constant. */
	vec_each(entry, &symbols->all)
		entry->address += entry->address >= start ? moved_by : 0;
	symbols_index(&program_scope, symbols);
	return symbols_fit(symbols, vmcoreinfo);
}
