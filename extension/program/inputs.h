// SPDX-License-Identifier: GPL-2.0-or-later
/* From what arrives, such as a folder or an archive, to the files that are read. */
#pragma once

#include "program/file_kind.h"
#include "util/vec.h"

struct files {
	struct file *items;
	size_t count, capacity;
};

struct inputs {
	/* What the user named, safe to print, and its path. */
	const char *name, *named_path;
	/* One file, or all parts of a split dump. */
	struct files evidence;
	/* Each may be NULL. */
	const char *vmlinux, *system_map, *log;
	/* Those that came in the dump's folder. Unlike named ones, they may be another kernel's. */
	const char *found_vmlinux, *found_system_map;
	/* That the dump is cut short or lacks a part, as a sentence; or NULL. */
	const char *lack;
};

/* One command on one dump, or on the running kernel. */
struct job {
	/* As they are given to crash, but for the folders of --mod and --src. */
	struct lines crash_options;
	const char *module_folder, *source_folder;
	struct inputs inputs;
	/* The views and options. */
	struct lines words;
};

/* Unpacks what needs it, and ends the process if there is nothing to read. */
void inputs_resolve(struct inputs *inputs);

/* Every dump under the folder, each once. A folder without one gives its traces, or else its logs.
 */
struct files evidence_under(const char *folder);

/* Ends the process, and says what the file is instead. */
_Noreturn void refuse_file(struct file file);
