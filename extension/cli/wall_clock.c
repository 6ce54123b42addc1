// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/wall_clock.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#define MINUTE (60 * NS_PER_SEC)
#define DAY (1440 * MINUTE)
/* Nanoseconds since 1970 outgrow 63 bits soon after. */
#define LAST_YEAR 2261

/* Each of these advances `text` if it succeeds. */

static bool take_one_of(const char **text, const char *characters)
{
	bool is_there = **text && strchr(characters, **text);

	*text += is_there;
	return is_there;
}

static bool take_number(const char **text, size_t digits, int most, int *number)
{
	if (strspn(*text, "0123456789") < digits)
		return false;
	for (*number = 0; digits--; (*text)++)
		*number = *number * 10 + **text - '0';
	return *number <= most;
}

static bool take_date(const char **text, uint64_t *ns)
{
	int year, month, day;

	if (!take_number(text, 4, LAST_YEAR, &year) || !take_one_of(text, "-") ||
	    !take_number(text, 2, 12, &month) || !take_one_of(text, "-") ||
	    !take_number(text, 2, 31, &day) || !take_one_of(text, "Tt ") || year < 1970)
		return false;

	struct tm parts = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };

	*ns = (uint64_t)timegm(&parts) * NS_PER_SEC;
	/* timegm() turns 30 February into March. */
	return parts.tm_mon == month - 1;
}

static bool take_zone(const char *text, uint64_t *ns)
{
	text += strspn(text, " ");

	const char sign = *text;
	int hours, minutes = 0;

	if (!take_one_of(&text, "+-"))
		return !*text || strcasecmp(text, "Z") == 0 || strcasecmp(text, "UTC") == 0;
	if (!take_number(&text, 2, 23, &hours) ||
	    ((take_one_of(&text, ":") || *text) && !take_number(&text, 2, 59, &minutes)))
		return false;

	const uint64_t offset = (uint64_t)(60 * hours + minutes) * MINUTE;

	*ns = sign == '-' ? *ns + offset : elapsed(offset, *ns);
	return !*text;
}

bool parse_wall_time(const char *text, struct wall_time *time)
{
	int hour, minute, second;

	/* With no date it counts from the second day, so that an offset can be taken off. */
	*time = (struct wall_time){ DAY, MINUTE, strspn(text, "0123456789") == 4 };
	if ((time->has_date && !take_date(&text, &time->ns)) ||
	    !take_number(&text, *text && text[1] == ':' ? 1 : 2, 23, &hour) ||
	    !take_one_of(&text, ":") || !take_number(&text, 2, 59, &minute))
		return false;
	time->ns += (uint64_t)(60 * hour + minute) * MINUTE;
	if (take_one_of(&text, ":")) {
		if (!take_number(&text, 2, 59, &second))
			return false;
		time->precision = NS_PER_SEC;
		time->ns += (uint64_t)second * NS_PER_SEC;
		if (take_one_of(&text, "."))
			for (; isdigit((unsigned char)*text) && time->precision > 1; text++)
				time->ns += (uint64_t)(*text - '0') * (time->precision /= 10);
	}
	return take_zone(text, &time->ns);
}

uint64_t wall_time_near(struct wall_time time, uint64_t near)
{
	const uint64_t earliest = elapsed(DAY / 2, near);

	return time.has_date ? time.ns : earliest + (time.ns + DAY - earliest % DAY) % DAY;
}
