// SPDX-License-Identifier: GPL-2.0-or-later
/* What is drawn from a dump is as confidential as the dump. */
#pragma once

#include <sys/types.h>

#include "util/scope.h"

/*
 * The widest mode for a file or folder of `group` that lets nobody in who cannot read the dump.
 * That is the owner's alone if `dump_path` is NULL.
 */
mode_t widest_mode(struct scope *scope, const char *dump_path, gid_t group);

/* `mode`, less what the umask takes away. */
mode_t under_umask(mode_t mode);
