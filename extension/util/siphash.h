// SPDX-License-Identifier: GPL-2.0-or-later
/* SipHash-2-4, a keyed hash whose values say nothing of their input to one who lacks the key. */
#pragma once

#include "util/base.h"

#define SIPHASH_KEY_SIZE 16

uint64_t siphash(const uint8_t key[SIPHASH_KEY_SIZE], const void *bytes, size_t size);
