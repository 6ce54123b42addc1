// SPDX-License-Identifier: GPL-2.0-or-later
/* What trace-cmd needs beside the records: their formats, task names, symbols and strings. */
#pragma once

#include "events/trace.h"

struct dat_format {
	const struct format *format;
	const char *text; /* of its `format` file */
	/* Fields that may hold the address of code, and of a constant string. */
	VEC(const struct tep_format_field *) code_fields, string_fields;
};

struct dat_symbol {
	uint64_t start, last_used;
	const char *name;
};

#define RECENT_ADDRESSES 4096

/* They begin the lines that say what was recorded: two names, and "SYSTEM EVENT [FILTER]". */
#define DAT_KERNEL "netdev_times kernel: "
#define DAT_INSTANCE "netdev_times instance: "
#define DAT_ENABLED "netdev_times enabled: "

struct dat_tables {
	struct trace *trace;
	struct dat_format **by_id;
	VEC(struct dat_format *) formats;
	VEC(struct dat_symbol *) symbols;
	struct map symbols_by_start, pids_seen, strings_seen;
	uint64_t recent[RECENT_ADDRESSES];
	struct out *tasks, *strings;
};

struct dat_tables *dat_tables_open(struct trace *trace);
/* Takes in an event that may have no record. */
void dat_tables_format(struct dat_tables *tables, const struct format *format);
void dat_tables_note(struct dat_tables *tables, const struct record *record, int32_t pid);

/* In the form of /proc/kallsyms. */
const char *dat_tables_symbols(struct dat_tables *tables);
