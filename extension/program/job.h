// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs one command on one piece of evidence, by whichever way can read it. */
#pragma once

#include "program/inputs.h"
#include "program/process.h"

/* Takes a struct job, so that it can be a child's work. */
enum exit_status job_run(const void *job);
