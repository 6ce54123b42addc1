// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: resolve FOLDER [KERNEL]
 *
 * Looks every driver's rows up in the BTF files that rig/module_types.py makes, with the
 * extension's own code. Prints "DRIVER<tab>found|missing<tab>KIND<tab>TEXT" for each.
 * With KERNEL, does so for the rows of layout.def in FOLDER/KERNEL.btf; KIND is then "optional" or
 * "needed".
 */
#include <stdio.h>

#include "drivers/rows.h"
#include "target/btf.h"

static struct scope scope;
static const char *folder;
static const struct btf *module_btf;
static const struct driver *driver;

static const struct btf *load(const char *name, const struct btf *base)
{
	FILE *file = fopen(scope_printf(&scope, "%s/%s.btf", folder, name), "rb");

	if (!file)
		return NULL;
	fseek(file, 0, SEEK_END);

	size_t size = (size_t)ftell(file);
	void *data = scope_alloc(&scope, size, 1);

	rewind(file);
	size = fread(data, 1, size, file);
	fclose(file);

	const struct btf *btf = btf_open(&scope, data, size, base, 8);

	if (!btf) {
		fprintf(stderr, "%s.btf cannot be read\n", name);
		exit(1);
	}
	return btf;
}

static bool no_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	(void)context, (void)address, (void)bytes, (void)size;
	return false;
}

static bool no_symbol(void *context, const char *name, uint64_t *address)
{
	(void)context, (void)name, (void)address;
	return false;
}

static bool never_cancelled(void *context, uint64_t done, uint64_t total)
{
	(void)context, (void)done, (void)total;
	return false;
}

static bool find_enumerator(void *context, const struct type_home *home, const char *name,
			    int64_t *value)
{
	(void)context, (void)home;
	return btf_enumerator(module_btf, name, value) == BTF_FOUND;
}

static bool describe(void *context, struct scope *unused, const struct type_home *home,
		     const char *path, struct shape *shape)
{
	(void)context, (void)unused;
	return btf_describe(module_btf, path, home->marker, shape) == BTF_FOUND;
}

static bool find_member(void *context, const char *type, const char *name, struct member *member)
{
	struct shape shape;
	bool found = btf_describe(module_btf, scope_printf(&scope, "%s.%s", type, name), name,
				  &shape) != BTF_NO_NAME;

	(void)context;
	*member = (struct member){ 0 };

	return found;
}

static int check_layout_rows(struct target *target, const char *kernel)
{
	module_btf = load(kernel, NULL);
	for (enum field field = 0; module_btf && field < FIELD_COUNT; field++)
		printf("%s\t%s\t%s\t%s\n", kernel,
		       field_exists(target, field) ? "found" : "missing",
		       field_is_optional(field) ? "optional" : "needed", field_paths(field));
	scope_release(&scope);
	return !module_btf;
}

static void say(bool found, const char *kind, const char *text)
{
	printf("%s\t%s\t%s\t%s\n", driver->module, found ? "found" : "missing", kind, text);
}

static void check_row(const struct reading *reading, const char *row)
{
	for (; row; row = row_next_term(row))
		say(row_find(reading, row, 0).type, "row",
		    scope_printf(&scope, "%.*s", (int)strcspn(row, ","), row));
}

static void check_flags(const struct reading *reading, const struct flag *flag)
{
	const char *name;

	for (; flag && flag->row; flag++) {
		check_row(reading, flag->row);
		if (flag->test == FLAG_BIT || flag->test == FLAG_EQUALS)
			say(flag_enumerator(reading, flag, &name).known, "enumerator", flag->name);
	}
}

static void check_layout(struct reading reading, const struct ring_layout *layout)
{
	reading.layout = layout;
	if (layout->rows[ROW_RING])
		reading.base = row_object(&reading, ROW_RING, 0);
	reading.cq = row_object(&reading, ROW_CQ, 0);
	for (size_t row = 0; row < ROW_LIMIT; row++)
		check_row(&reading, layout->rows[row]);
	check_flags(&reading, layout->flags);
	reading.base = row_object(&reading, layout->members_of.row, 0);
	for (const char *const *path = layout->members_of.paths; path && *path; path++)
		check_row(&reading, *path);
}

static void check_driver(struct target *target)
{
	struct type_home home = { driver->module, driver->marker, 0 };
	struct reading reading = { .target = target };

	reading.base = reading.private = object_at(target, &home, driver->type, 0);
	say(reading.private.type, "type", driver->type);
	home.marker = NULL;
	if (driver->outer_type)
		say(object_get(object_at(target, &home, driver->outer_type, 0), driver->outer_path)
			    .type,
		    "type", scope_printf(&scope, "?%s", driver->outer_type));
	check_row(&reading, driver->netdev);
	check_row(&reading, driver->pause_frames);
	check_row(&reading, driver->rx_missed);
	check_row(&reading, driver->firmware);
	check_flags(&reading, driver->flags);
	for (const char *const *row = driver->more_rows; row && *row; row++)
		check_row(&reading, *row);
	if (driver->vf_flags && driver->more_rows) {
		struct reading vf = reading;

		vf.base = row_find(&reading, driver->more_rows[0], 0);
		check_flags(&vf, driver->vf_flags);
	}
	for (size_t i = 0; i < COUNT_OF(driver->layouts); i++)
		if (driver->layouts[i])
			check_layout(reading, driver->layouts[i]);
	if (driver->xmit)
		say(true, "xmit", driver->xmit);
	if (driver->reset_functions)
		say(true, "reset", driver->reset_functions);
}

int main(int count, char **words)
{
	static const struct target_ops ops = { .read = no_memory,
					       .symbol = no_symbol,
					       .member = find_member,
					       .enumerator = find_enumerator,
					       .describe = describe,
					       .cancelled = never_cancelled };
	struct warnings warnings = { .scope = &scope };
	struct target target = {
		.ops = &ops, .word_size = 8, .page_size = 4096, .has_few_types = true
	};

	if (count != 2 && count != 3)
		return 2;
	folder = words[1];
	target_init(&target, &scope, &warnings);
	if (count == 3)
		return check_layout_rows(&target, words[2]);

	for (size_t i = 0; (driver = driver_at(i)); i++) {
		if (!driver->type)
			continue;

		const struct btf *base =
			load(scope_printf(&scope, "%s.base", driver->module), NULL);

		module_btf = load(driver->module, base);
		module_btf = module_btf ? module_btf : base;
		if (module_btf)
			check_driver(&target);
	}
	scope_release(&scope);
	return 0;
}
