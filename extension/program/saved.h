// SPDX-License-Identifier: GPL-2.0-or-later
/* Evidence that has none of the kernel's memory: a saved trace, or the text of its log. */
#pragma once

#include "cli/command.h"
#include "program/file_kind.h"

/* `lack` says what is wrong with the dump that a log stands in for, or is NULL. */
struct invocation saved_open(struct file file, const char *name, const char *lack);
