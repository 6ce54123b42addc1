// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the distributions' debug packages put a kernel's files. */
#pragma once

#include "program/inputs.h"

struct debug_files {
	/* Each may be NULL. */
	const char *vmlinux, *system_map, *module_folder;
	/* SUSE's file holds only the debug information, and crash needs the kernel beside it. */
	const char *separate;
};

/* Those that were named come first. `release` may be NULL. */
struct debug_files debug_files_find(const struct inputs *inputs, const char *release);

/* Why there is no vmlinux, and what to install. */
const char *debug_files_advice(const struct debug_files *files, const char *release);

/* Whether the folder has a file for one of these modules. */
bool folder_has_module(const char *folder, const struct lines *modules);
