// SPDX-License-Identifier: GPL-2.0-or-later
/* From the words of a command to its options. Nothing here looks at the dump. */
#pragma once

#include "cli/vocabulary.h"

/* Returns NULL, or one line that names the mistake and the valid choices. */
const char *options_parse(struct scope *scope, size_t count, const char *const *words,
			  struct options *options);

/* The groups of options that at least one of the chosen views takes. */
unsigned options_taken(const struct options *options);

/* Whether one of the chosen views judges the devices that are selected. */
bool options_give_verdict(const struct options *options);

/* The message for a word that means nothing, with those that do. */
const char *options_unknown_word(struct scope *scope, const char *word);
