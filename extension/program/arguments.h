// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line. */
#pragma once

#include "program/inputs.h"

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
