// SPDX-License-Identifier: GPL-2.0-or-later
/* What stood still, moved and changed between two looks at one host, from their JSON. */
#pragma once

#include "program/answers.h"

enum motion {
	STILL,
	MOVING,
	CHANGED,
	MOTION_COUNT
};

struct difference {
	/* "queue", "device", "socket", "counter" or "host". */
	const char *kind;
	const char *subject, *detail;
	/* The device or socket in the later look, or in the earlier if it is gone. Or NULL. */
	const cJSON *object;
	struct maybe queue;
};

struct differences {
	VEC(struct difference) of[MOTION_COUNT];
};

/* Counters are compared only if `counts`, which says that time passed within one boot. */
struct differences differences_find(const cJSON *earlier, const cJSON *later, bool counts);
