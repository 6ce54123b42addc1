// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/debug_info.h"

#include <defs.h>

#include "crash/survive.h"
#include "util/text.h"

/* The largest struct's layout, as gdb prints it, is some hundred kilobytes. */
#define MAX_GDB_TEXT ((size_t)4 << 20)
#define TYPE_IS "type = "
/* Convenience variables of gdb. */
#define HOLDER "$netdev_times_holder"
#define SUBJECT "$netdev_times_subject"

/* crash 7.2's gdb_set_crash_scope() complains aloud of address 0, and of code with no block. */
static bool set_block(ulong address)
{
	struct gnu_request request = { .command = GNU_SET_CRASH_BLOCK,
				       .addr = address,
				       .flags = GNU_RETURN_ON_ERROR };

	gdb_interface(&request);
	return !(request.flags & GNU_COMMAND_FAILED);
}

static void stand_nowhere(void)
{
	set_block(0);
}

/* Until 5.5 perf had a struct ring_buffer too, and gdb picks one unless given a place to stand. */
static bool stand_in_ftrace(const char *type)
{
	const struct syment *function = symbol_search("ring_buffer_consume");

	return same_text(type, "ring_buffer") && function && STRUCT_EXISTS("ring_buffer") &&
	       !MEMBER_EXISTS("ring_buffer", "buffers") &&
	       gdb_set_crash_scope(function->value, function->name);
}

bool debug_member(void *context, const char *type, const char *name, struct member *member)
{
	bool moved = stand_in_ftrace(type);
	long offset = MEMBER_OFFSET((char *)type, (char *)name);
	long size = offset < 0 ? -1 : MEMBER_SIZE((char *)type, (char *)name);

	(void)context;
	if (moved)
		stand_nowhere();
	*member = (struct member){ (size_t)offset, size < 0 ? 0 : (size_t)size };
	return offset >= 0;
}

bool debug_type_size(void *context, const char *type, size_t *size)
{
	long found = STRUCT_SIZE((char *)type);

	(void)context;
	*size = (size_t)found;
	return found > 0;
}

static bool call_set_scope(void *code)
{
	char name[] = "netdev_times";
	ulong address = *(const ulong *)code;

	/* Only an address of the kernel itself has to be moved back by the KASLR offset. */
	return module_symbol(address, NULL, NULL, NULL, 0) ? set_block(address)
							   : gdb_set_crash_scope(address, name);
}

/* Of two types or enumerators with one name, gdb then takes the one that this code sees. */
static bool stand_at(const struct type_home *home)
{
	struct load_module *module = NULL;

	/* crash would search the disk for the module's debug info, and print that it does. */
	if (home->code && module_symbol(home->code, NULL, &module, NULL, 0) && module &&
	    !(module->mod_flags & MOD_LOAD_SYMS))
		return false;
	return home->code && survive(call_set_scope, &(ulong){ home->code });
}

struct gdb_call {
	char *command;
	FILE *output;
};

static bool call_gdb(void *arguments)
{
	const struct gdb_call *call = arguments;

	return gdb_pass_through(call->command, call->output, GNU_RETURN_ON_ERROR);
}

/* What gdb prints for a command, or NULL if it fails. */
static char *PRINTF_LIKE(2) gdb_text(struct scope *scope, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *command = scope_vprintf(scope, format, arguments);

	va_end(arguments);

	char *text = scope_resize(scope, NULL, MAX_GDB_TEXT, 1);
	FILE *output = strlen(command) < BUFSIZE ? fmemopen(text, MAX_GDB_TEXT - 1, "w") : NULL;
	bool answered = output && survive(call_gdb, &(struct gdb_call){ command, output });
	long length = output ? ftell(output) : -1;

	/* gdb holds on to the stream until its next command. */
	survive(call_gdb, &(struct gdb_call){ "echo", pc->nullfp });
	if (output)
		fclose(output);
	if (!answered || length < 0 || (size_t)length >= MAX_GDB_TEXT - 1) {
		scope_free(scope, text);
		return NULL;
	}
	text[length] = '\0';
	return scope_resize(scope, text, (size_t)length + 1, 1);
}

bool debug_enumerator(void *context, const struct type_home *home, const char *name, int64_t *value)
{
	bool moved = stand_at(home);
	long found = 0;
	bool exists = enumerator_value((char *)name, &found);

	(void)context;
	if (moved)
		stand_nowhere();
	*value = found;
	return exists;
}

/* The path's first `length` characters in C. gdb reads no memory to find the type of it. */
static const char *expression_of(struct scope *scope, const char *path, size_t length)
{
	size_t at = strcspn(path, ".[");
	const char *text = scope_printf(scope, "(*(struct %.*s *)0)", (int)at, path);

	for (; at < length; at++)
		text = scope_printf(scope, "%s%c%s", text, path[at], path[at] == '[' ? "0" : "");
	return text;
}

/* By what stands behind the last brace, as in "struct napi_struct {...} *[8]". */
static void read_kind(const char *type, struct shape *shape)
{
	const char *brace = strrchr(type, '}');
	const char *end = brace ? brace : type;
	const char *inner = strstr(end, "(*");
	const char *tag = strstr(type, "struct ");

	if (inner)
		shape->kind =
			inner[1 + strspn(inner + 1, "*")] == '[' ? SHAPE_ARRAY : SHAPE_POINTER;
	else if (strchr(end, '['))
		shape->kind = SHAPE_ARRAY;
	else if (strchr(end, '*'))
		shape->kind = SHAPE_POINTER;
	else if (brace && strchr(type, '\n') < brace)
		shape->kind = SHAPE_STRUCT;
	if (shape->kind == SHAPE_STRUCT && tag && tag < strchr(type, '{'))
		sscanf(tag, "struct %63[a-zA-Z0-9_]", shape->name);
}

/* The start of the line that declares the bit-field `name`; the outermost, if there are more. */
static const char *bit_field_line(const char *text, const char *declaration)
{
	const char *best = NULL;
	size_t least = SIZE_MAX;

	for (const char *at = text; at && (at = strstr(at, declaration)); at++) {
		const char *line = at;

		while (line > text && line[-1] != '\n')
			line--;

		const char *comment = starts_with(line, "/*") ? strstr(line, "*/") : NULL;
		size_t indent = strspn(comment ? comment + 2 : line, " ");

		if (indent < least) {
			least = indent;
			best = line;
		}
	}
	return best;
}

/* False for a bit-field that this gdb cannot place: before 8.1 it has no `ptype/o`. */
static bool read_bits(struct scope *scope, const char *name, struct shape *shape)
{
	const char *declaration = scope_printf(scope, " %s : ", name);
	char *plain = gdb_text(scope, "ptype/r *" HOLDER);
	bool described = plain, is_bit_field = bit_field_line(plain, declaration);

	scope_free(scope, plain);
	if (!is_bit_field)
		return described;

	const char *line = bit_field_line(gdb_text(scope, "ptype/ro *" HOLDER), declaration);
	char *rest;

	if (!line || !starts_with(line, "/*"))
		return false;
	shape->bit_offset = 8 * strtoull(line + 2, &rest, 10);
	if (*rest != ':')
		return false;
	shape->bit_offset += strtoull(rest + 1, NULL, 10);
	shape->bit_size =
		(unsigned)strtoul(strstr(line, declaration) + strlen(declaration), NULL, 10);
	return true;
}

/*
 * gdb looks each name in an expression up in every compilation unit, even a member's. So the path
 * is parsed once, into pointers that gdb keeps, and the questions are asked of those.
 */
static bool describe_here(struct scope *scope, const char *path, struct shape *shape)
{
	const char *dot = strrchr(path, '.');
	bool is_member = dot && !strchr(dot, '[');
	size_t length = is_member ? (size_t)(dot - path) : strlen(path);

	if (!gdb_text(scope, "set variable " HOLDER " = (typeof(&%s))0",
		      expression_of(scope, path, length)) ||
	    !gdb_text(scope, "set variable " SUBJECT " = %s%s", is_member ? "&" HOLDER "->" : "",
		      is_member ? dot + 1 : HOLDER))
		return false;

	char *numbers = gdb_text(scope, "printf \"%%lu %%lu\", sizeof(*" SUBJECT "), " SUBJECT);
	char *type = numbers ? gdb_text(scope, "ptype/r *" SUBJECT) : NULL;

	if (!type)
		return false;
	*shape = (struct shape){ .size = strtoul(numbers, &numbers, 10) };
	shape->bit_offset = 8 * strtoull(numbers, NULL, 10);
	read_kind(type, shape);
	scope_free(scope, type);
	return !is_member || shape->kind != SHAPE_NUMBER || read_bits(scope, dot + 1, shape);
}

bool debug_describe(void *context, struct scope *scope, const struct type_home *home,
		    const char *path, struct shape *shape)
{
	bool moved = stand_at(home);
	bool found = describe_here(scope, path, shape);

	(void)context;
	if (moved)
		stand_nowhere();
	return found;
}

const char *debug_prototype(void *context, struct scope *scope, const char *function)
{
	const char *text = gdb_text(scope, "whatis %s", function);

	(void)context;
	if (!text || !starts_with(text, TYPE_IS) || strstr(text, "no debug info"))
		return NULL;
	text += strlen(TYPE_IS);
	return text_escape(scope, text, strcspn(text, "\n"));
}

static bool call_load_module(void *module)
{
	return is_module_name(module, NULL, NULL) && load_module_symbols_helper(module);
}

bool debug_load_module(void *context, const char *module)
{
	(void)context;
	return survive(call_load_module, (char *)module);
}

const char *debug_files(struct scope *scope)
{
	return gdb_text(scope, "maintenance info bfds");
}
