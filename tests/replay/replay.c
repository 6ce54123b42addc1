// SPDX-License-Identifier: GPL-2.0-or-later
/* replay RECORDING [hide=SYMBOL,...] WORDS... prints what netdev_times WORDS... does in crash. */
#include "recording.h"

#include <error.h>
#include <stdio.h>

static bool print(void *context, const char *bytes, size_t size)
{
	(void)context;
	return fwrite(bytes, 1, size, stdout) == size;
}

int main(int argc, char **argv)
{
	static struct recording recording;

	if (argc < 3)
		error(2, 0, "usage: replay RECORDING [hide=SYMBOL,...] WORDS...");
	recording_load(&recording, argv[1]);
	return recording_run(&recording, (size_t)argc - 2, (const char *const *)argv + 2, print) ==
	       STATUS_ERROR;
}
