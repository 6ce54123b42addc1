// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/survive.h"

#include <defs.h>

/*
 * Even when asked to return on errors, crash gives up the whole command if, say, a page table is
 * missing from the dump. It jumps to the foreach point instead when told that one is set.
 */
bool survive(bool (*call)(void *), void *arguments)
{
	const unsigned long long was_in_foreach = pc->flags & IN_FOREACH;
	FILE *const output = fp;
	volatile bool result = false;
	jmp_buf outer;

	if (was_in_foreach)
		memcpy(outer, pc->foreach_loop_env, sizeof(outer));
	pc->flags |= IN_FOREACH;
	fp = pc->nullfp;
	if (!setjmp(pc->foreach_loop_env))
		result = call(arguments);
	fp = output;
	pc->flags = (pc->flags & ~IN_FOREACH) | was_in_foreach;
	if (was_in_foreach)
		memcpy(pc->foreach_loop_env, outer, sizeof(outer));
	return result;
}
