// SPDX-License-Identifier: GPL-2.0-or-later
/* Room for a buffer's pages, so that several passes read, unpack and check each only once. */
#pragma once

#include "ftrace/buffer.h"

/* Sets each ring's `kept`. What does not fit, or finds no memory, is read again in each pass. */
void keep_pages(struct scope *scope, struct buffer *buffer);
