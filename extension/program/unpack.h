// SPDX-License-Identifier: GPL-2.0-or-later
/* Archives and flattened dumps, made into plain files in the temporary folder. */
#pragma once

/* Returns a new folder with those of its files that may be of use. `name` is for messages. */
const char *unpack_archive(const char *path, const char *name);

/* Returns the dump that makedumpfile -R would make of it. */
const char *unpack_flattened(const char *path, const char *name);
