// SPDX-License-Identifier: GPL-2.0-or-later
/* The key of `mask`, and its file, which also lists what each stand-in stands for. */
#pragma once

#include "cli/vocabulary.h"

struct mask_key {
	/* As typed, and where that leads. NULL for a key that lasts for one command. */
	const char *path, *real_path;
	struct intern_table listed;
	bool is_new;
};

/* Reads or makes the key, and gives the target its mask. Returns what went wrong, or NULL. */
const char *mask_key_open(struct request *request, const struct options *options,
			  struct mask_key *key);
/* Adds the stand-ins that the file lacks, and says where it is. */
void mask_key_close(struct request *request, struct mask_key *key);
