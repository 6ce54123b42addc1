// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/siphash.h"

static uint64_t little_endian(const uint8_t *bytes, size_t size)
{
	uint64_t word = 0;

	while (size--)
		word = word << 8 | bytes[size];
	return word;
}

static uint64_t rotated(uint64_t word, unsigned bits)
{
	return word << bits | word >> (64 - bits);
}

static void add_and_rotate(uint64_t *sum, uint64_t *other, unsigned bits)
{
	*sum += *other;
	*other = rotated(*other, bits) ^ *sum;
}

static void mix(uint64_t *state, unsigned rounds)
{
	while (rounds--) {
		add_and_rotate(&state[0], &state[1], 13);
		add_and_rotate(&state[2], &state[3], 16);
		state[0] = rotated(state[0], 32);
		add_and_rotate(&state[0], &state[3], 21);
		add_and_rotate(&state[2], &state[1], 17);
		state[2] = rotated(state[2], 32);
	}
}

uint64_t siphash(const uint8_t key[SIPHASH_KEY_SIZE], const void *bytes, size_t size)
{
	static const char constants[] = "somepseudorandomlygeneratedbytes";
	uint64_t state[4];

	for (size_t i = 0; i < COUNT_OF(state); i++)
		state[i] = load_uint(constants + 8 * i, 8, !HOST_IS_BIG_ENDIAN) ^
			   little_endian(key + i % 2 * 8, 8);
	for (size_t at = 0; at <= size; at += 8) {
		uint64_t word = little_endian((const uint8_t *)bytes + at, min_u64(size - at, 8));

		if (size - at < 8)
			word |= (uint64_t)size << 56;
		state[3] ^= word;
		mix(state, 2);
		state[0] ^= word;
	}
	state[2] ^= 0xff;
	mix(state, 4);
	return state[0] ^ state[1] ^ state[2] ^ state[3];
}
