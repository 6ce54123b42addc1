// SPDX-License-Identifier: GPL-2.0-or-later
/* A command's output on its way to standard output, but for its error messages. */
#pragma once

#include "program/process.h"

struct output *output_open(void);
/* An out_sink. */
bool output_write(void *output, const char *bytes, size_t size);
enum exit_status output_close(struct output *output, enum status status);

/* Those lines of the text that are the extension's own errors, to standard error. */
void print_error_lines(const char *text);
