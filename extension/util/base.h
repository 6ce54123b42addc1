// SPDX-License-Identifier: GPL-2.0-or-later
/* What every file needs: integer types, and values that may be unknown. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define ALWAYS_INLINE inline __attribute__((always_inline))

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SEC UINT64_C(1000000000)

/* A point in time, or a duration, that the dump does not give. */
#define NO_TIME UINT64_MAX

/* A number from the dump. When it is not known, the value is 0. */
struct maybe {
	uint64_t value;
	bool known;
};

#define UNKNOWN ((struct maybe){ 0, false })

static inline struct maybe known(uint64_t value)
{
	return (struct maybe){ value, true };
}

static inline bool known_zero(struct maybe number)
{
	return number.known && !number.value;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* The time between two points: NO_TIME if either is, and never negative. */
static inline uint64_t elapsed(uint64_t from, uint64_t to)
{
	if (from == NO_TIME || to == NO_TIME)
		return NO_TIME;
	return to > from ? to - from : 0;
}

/* An unknown duration is never long enough to argue from. */
static inline bool at_least(uint64_t duration, uint64_t limit)
{
	return duration != NO_TIME && duration >= limit;
}

/* The later of two points, or the longer of two durations, of those that are known. */
static inline uint64_t known_max(uint64_t a, uint64_t b)
{
	if (a == NO_TIME || b == NO_TIME)
		return min_u64(a, b);
	return max_u64(a, b);
}

static inline bool same_text(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static inline size_t bit_length(uint64_t value)
{
	return value ? 64 - (size_t)__builtin_clzll(value) : 0;
}

static inline size_t digit_count(uint64_t value)
{
	size_t digits = 1;

	for (; value >= 10; value /= 10)
		digits++;
	return digits;
}

/* An unsigned integer of 1, 2, 4 or 8 bytes; `swap` when its byte order is not the host's. */
static inline uint64_t load_uint(const void *bytes, size_t size, bool swap)
{
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;

	switch (size) {
	case 8:
		memcpy(&u64, bytes, 8);
		return swap ? __builtin_bswap64(u64) : u64;
	case 4:
		memcpy(&u32, bytes, 4);
		return swap ? __builtin_bswap32(u32) : u32;
	case 2:
		memcpy(&u16, bytes, 2);
		return swap ? __builtin_bswap16(u16) : u16;
	case 1:
		return *(const uint8_t *)bytes;
	default:
		return 0;
	}
}

static inline bool is_integer_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static inline int64_t sign_extend(uint64_t value, size_t size)
{
	uint64_t sign = UINT64_C(1) << (size * 8 - 1);

	return (int64_t)((value ^ sign) - sign);
}

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
