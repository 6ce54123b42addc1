// SPDX-License-Identifier: GPL-2.0-or-later
/* A kernel's symbols from a file, for a dump whose vmcoreinfo does not lead to its own. */
#pragma once

#include "target/symbols.h"

/* From a System.map or a vmlinux, moved to where the kernel ran. False if they do not fit it. */
bool symbols_of_file(const char *path, const char *vmcoreinfo, struct symbols *symbols);
