// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names from a dump, for commands that the reader will paste into crash or a shell. The kernel
 * allows a device to be called x|id, and both would run what follows the bar.
 */
#pragma once

#include "util/scope.h"

/*
 * The value for dev= that selects the device of this name: eth0 or 'x|id'. A character that cannot
 * be quoted becomes a wildcard, as in 'it?s', so a name that differs only there is selected too.
 */
const char *paste_device(struct scope *scope, const char *name);

/* A command that keeps the lines which hold this text: grep -F eth0, or grep -e 'x|id'. */
const char *paste_grep(struct scope *scope, const char *text);
