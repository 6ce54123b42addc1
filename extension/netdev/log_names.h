// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of programs, users and servers in the kernel's messages, for `mask`. */
#pragma once

#include "util/mask.h"

/* By where the kernel puts them, since a program may be called "timeout" or "link". */
const char *log_mask_names(struct mask *mask, const char *text);
/* This host's own name, with or without its domain, wherever it stands as a word. */
const char *log_mask_host(struct mask *mask, const char *host, const char *text);
