// SPDX-License-Identifier: GPL-2.0-or-later
/* Task names by pid: as the tracer saved them, or else from the tasks alive at the dump. */
#pragma once

#include "target/target.h"

struct comms {
	struct target *target;
	bool loaded;
	struct map by_pid;
};

/* "<...>" when the name is not known, as in the kernel's trace text. */
const char *comm_of(struct comms *comms, int32_t pid);

/* NULL when the name is not known. */
const char *comm_lookup(struct comms *comms, int32_t pid);
