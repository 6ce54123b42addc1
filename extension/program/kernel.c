// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/kernel.h"

#include <stdio.h>
#include <unistd.h>

#include "program/debug_files.h"
#include "program/in_crash.h"
#include "program/memory.h"
#include "program/symbol_files.h"
#include "target/kallsyms.h"
#include "target/object.h"
#include "target/tasks.h"

#define USUAL_STACK_SIZE 16384
#define MAX_SECTION_ROOTS 65536
/* The bits of section_mem_map that are flags. A struct page is aligned to more. */
#define SECTION_FLAGS UINT64_C(63)

struct kernel {
	struct target *target;
	struct memory memory;
	struct symbols own, of_modules;
	uint64_t text_start, end;
	bool tasks_read;
	struct task_entries tasks;
	struct maybe vmemmap;
};

static bool read_virtual(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct memory *memory = &((struct kernel *)context)->memory;

	return memory->read(memory->context, address, bytes, size);
}

static bool read_physical(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct memory *memory = &((struct kernel *)context)->memory;

	return memory->read_physical(memory->context, address, bytes, size);
}

/* With CONFIG_SPARSEMEM_VMEMMAP, each section holds where the struct page of frame 0 would lie. */
static struct maybe find_vmemmap(struct target *target)
{
	uint64_t roots = target_variable(target, "mem_section", target->word_size).value;
	size_t size = target_type_size(target, "mem_section");

	if (!size || !target_symbol(target, "vmemmap_populate").known)
		return UNKNOWN;
	for (uint64_t root = 0; root < MAX_SECTION_ROOTS; root++) {
		uint64_t sections = target_word(target, roots + root * target->word_size).value;

		for (size_t at = 0; sections && at + size <= target->page_size; at += size) {
			struct object section =
				object_at(target, NULL, "mem_section", sections + at);
			uint64_t map = object_number(object_get(section, "section_mem_map")).value;

			if (map & ~SECTION_FLAGS)
				return known(map & ~SECTION_FLAGS);
		}
	}
	return UNKNOWN;
}

static bool page_start(void *context, uint64_t page, uint64_t *physical)
{
	const struct kernel *kernel = context;
	struct target *target = kernel->target;
	size_t size = target_type_size(target, "page");
	uint64_t offset = page - kernel->vmemmap.value;

	if (!kernel->vmemmap.known || !size || offset % size ||
	    offset / size >= target_variable(target, "max_pfn", target->word_size).value)
		return false;
	*physical = offset / size * target->page_size;
	return true;
}

static bool find_symbol(void *context, const char *name, uint64_t *address)
{
	const struct kernel *kernel = context;
	const struct symbol_entry *entry = symbols_named(&kernel->own, name);

	entry = entry ? entry : symbols_named(&kernel->of_modules, name);
	*address = entry ? entry->address : 0;
	return entry;
}

static bool symbolize(void *context, uint64_t address, char *name, uint64_t *offset)
{
	const struct kernel *kernel = context;
	bool is_own = address >= kernel->text_start && address <= kernel->end;
	const struct symbol_entry *entry =
		symbols_at(is_own ? &kernel->own : &kernel->of_modules, address);

	if (!entry)
		return false;
	snprintf(name, SYMBOL_NAME_SIZE, "%s", entry->name);
	*offset = address - entry->address;
	return true;
}

/* A broken list gives no tasks here. Its reader then walks it itself, and so learns of the damage.
 */
static bool get_task(void *context, size_t index, struct task_entry *task)
{
	struct kernel *kernel = context;

	if (!kernel->tasks_read || (kernel->memory.live && !index)) {
		kernel->tasks_read = true;
		kernel->tasks.count = 0;
		if (!tasks_walk(kernel->target, &kernel->tasks))
			kernel->tasks.count = 0;
	}
	if (index < kernel->tasks.count)
		*task = kernel->tasks.items[index];
	return index < kernel->tasks.count;
}

static bool no_member(void *context, const char *type, const char *name, struct member *member)
{
	(void)context, (void)type, (void)name, (void)member;
	return false;
}

static bool no_size(void *context, const char *type, size_t *size)
{
	(void)context, (void)type;
	*size = 0;
	return false;
}

static bool no_enumerator(void *context, const struct type_home *home, const char *name,
			  int64_t *value)
{
	(void)context, (void)home, (void)name;
	*value = 0;
	return false;
}

static bool no_shape(void *context, struct scope *scope, const struct type_home *home,
		     const char *path, struct shape *shape)
{
	(void)context, (void)scope, (void)home, (void)path, (void)shape;
	return false;
}

static const char *no_prototype(void *context, struct scope *scope, const char *function)
{
	(void)context, (void)scope, (void)function;
	return NULL;
}

static void pause_for(void *context, unsigned milliseconds)
{
	(void)context;
	usleep(1000 * milliseconds);
}

static bool is_cancelled(void *context, uint64_t done, uint64_t total)
{
	(void)context, (void)done, (void)total;
	return interrupted();
}

const struct target_ops ops_without_debug_info = {
	.read = read_virtual,
	.page_start = page_start,
	.read_physical = read_physical,
	.symbol = find_symbol,
	.symbolize = symbolize,
	.member = no_member,
	.type_size = no_size,
	.enumerator = no_enumerator,
	.describe = no_shape,
	.prototype = no_prototype,
	.task = get_task,
	.pause = pause_for,
	.cancelled = is_cancelled,
};

static const char *release_in(const char *vmcoreinfo)
{
	const char *value = vmcoreinfo_value(vmcoreinfo, "OSRELEASE");

	return value ? shown(text_of("%.*s", (int)strcspn(value, "\n/"), value)) : NULL;
}

static const char *read_symbols(struct kernel *kernel, const struct inputs *inputs)
{
	const char *vmcoreinfo = kernel->memory.vmcoreinfo;

	if (kallsyms_read(kernel->target, vmcoreinfo, &kernel->own) &&
	    symbols_named(&kernel->own, "init_task"))
		return NULL;

	bool has_only_functions = symbols_named(&kernel->own, "schedule") &&
				  !symbols_named(&kernel->own, "init_task");
	const char *release = release_in(vmcoreinfo);
	struct debug_files files = debug_files_find(inputs, release);

	if (files.system_map && symbols_of_file(files.system_map, vmcoreinfo, &kernel->own))
		return NULL;
	if (inputs->system_map)
		die("%s is not the System.map of %s%s%s", shown(inputs->system_map), inputs->name,
		    release ? ", which ran " : "", release ? release : "");
	if (files.vmlinux && symbols_of_file(files.vmlinux, vmcoreinfo, &kernel->own))
		return NULL;
	if (!vmcoreinfo_symbol(vmcoreinfo, "kallsyms_names").known)
		return "it does not say where its symbols are, and no System.map is named";
	if (has_only_functions)
		return "its kernel lacks CONFIG_KALLSYMS_ALL, and no System.map is named";
	return inputs->lack ? inputs->lack : "its own symbols are incomplete or damaged";
}

static void read_live_symbols(struct kernel *kernel)
{
	const char *text = read_whole_file("/proc/kallsyms");

	symbols_parse(&program_scope, &kernel->own, text ? text : "");
	symbols_index(&program_scope, &kernel->own);

	const struct symbol_entry *text_start = symbols_named(&kernel->own, "_stext");

	if (text_start && !text_start->address)
		die("/proc/kallsyms hides its addresses; set kernel.kptr_restrict to 1");
}

static size_t stack_size(struct target *target)
{
	uint64_t size = target_symbol(target, "__end_init_stack").value -
			target_symbol(target, "__start_init_stack").value;

	if (!size)
		size = target_symbol(target, "__end_init_task").value -
		       target_symbol(target, "init_stack").value;
	return size >= 4096 && size <= 16 * (uint64_t)USUAL_STACK_SIZE ? size : USUAL_STACK_SIZE;
}

/* Only crash can read a module's debug info, which knows more than a dump without its BTF. */
static const char *read_modules(struct kernel *kernel, const struct inputs *inputs)
{
	struct target *target = kernel->target;
	struct lines names = { 0 }, without_btf = { 0 };
	struct symbols symbols = { 0 };

	kallsyms_read_modules(target, &symbols, &names);
	kernel->of_modules = symbols;
	vec_each(name, &names)
		if (!module_has_btf(target, *name))
			*vec_push(&program_scope, &without_btf) = *name;

	const char *folder = without_btf.count && crash_program()
				     ? debug_files_find(inputs, target->release).module_folder
				     : NULL;

	return folder && folder_has_module(folder, &without_btf)
		       ? "some modules have their types only in their debug info"
		       : NULL;
}

const char *kernel_open(const struct inputs *inputs, struct target *target)
{
	struct kernel *kernel = scope_new(&program_scope, struct kernel);
	struct warnings *ignored = scope_new(&program_scope, struct warnings);
	struct memory *memory = &kernel->memory;
	const char *why = NULL;

	if (inputs->evidence.items->kind == FILE_LIVE)
		live_memory_open(memory);
	else if ((why = dump_memory_open(inputs, memory)))
		return inputs->lack ? inputs->lack : why;
	kernel->target = target;
	*target = (struct target){ .ops = &ops_without_debug_info,
				   .context = kernel,
				   .word_size = memory->word_size,
				   .page_size = memory->page_size,
				   .live = memory->live,
				   .lack = inputs->lack,
				   .scope = &program_scope,
				   .swap = memory->big_endian != HOST_IS_BIG_ENDIAN };
	if (memory->live)
		read_live_symbols(kernel);
	else if ((why = read_symbols(kernel, inputs)))
		return why;
	ignored->scope = &program_scope;
	target_init(target, &program_scope, ignored);
	if (!target_type_size(target, "net_device"))
		return !target_symbol(target, "__start_BTF").known ? "its kernel has no BTF"
		       : inputs->lack				   ? inputs->lack
								   : "its BTF is damaged";

	struct object uts = object_at(target, NULL, "uts_namespace",
				      target_symbol(target, "init_uts_ns").value);

	target->release = object_text(object_get(uts, "name.release"));
	target->machine = object_text(object_get(uts, "name.machine"));
	if (!target->release || !target->machine)
		return inputs->lack ? inputs->lack : "its kernel's data cannot be read";
	kernel->text_start = target_symbol(target, "_stext").value;
	kernel->end = target_symbol(target, "_end").value;
	kernel->vmemmap = find_vmemmap(target);
	target->stack_size = stack_size(target);
	return read_modules(kernel, inputs);
}
