// SPDX-License-Identifier: GPL-2.0-or-later
/* Ctrl-C, a pager that quit, and the progress line. */
#pragma once

#include "util/base.h"

/*
 * crash answers Ctrl-C by jumping out of the signal handler, perhaps from inside malloc. So SIGINT
 * is held back from guard_begin() to guard_end(), and long work polls for it.
 */
void guard_begin(void);
/* Safe to repeat. A Ctrl-C that was held back reaches crash now. */
void guard_end(void);

/* True when the work should stop. */
bool guard_poll(uint64_t done, uint64_t total);

/* The sink for the command's output. */
bool guard_write(void *context, const char *bytes, size_t size);
