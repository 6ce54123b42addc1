// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line. */
#pragma once

#include "program/inputs.h"

/* One command on one dump, or on the running kernel. */
struct job {
	/* As they are given to crash, but for the folders of --mod and --src. */
	struct lines crash_options;
	const char *module_folder, *source_folder;
	struct inputs inputs;
	/* The views and options. */
	struct lines words;
};

struct arguments {
	enum {
		ONE_DUMP,
		TRIAGE,
		COMPARE
	} command;
	/* For triage and compare, its evidence is each of `paths` in turn. */
	struct job job;
	struct files paths;
};

/* Ends the process after --help or a mistake. */
struct arguments arguments_parse(char **words);
