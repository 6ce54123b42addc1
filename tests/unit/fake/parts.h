// SPDX-License-Identifier: GPL-2.0-or-later
/* What the fake's own files share. */
#pragma once

#include "fake/fake.h"

#define FIRST_EVENT_ID 1000

static inline bool has(const struct fake *kernel, enum fake_feature feature)
{
	return kernel->features & feature;
}

/* A mistake in a test. */
_Noreturn void fake_misuse(const char *what, const char *name);

void memory_open(struct fake *kernel);
void memory_close(struct fake *kernel);
bool memory_read(void *context, uint64_t address, void *bytes, size_t size);
const struct fake_symbol *memory_symbol(struct fake *kernel, const char *name);

bool types_member(void *context, const char *type, const char *name, struct member *member);
bool types_size(void *context, const char *type, size_t *size);
bool types_describe(void *context, struct scope *scope, const struct type_home *home,
		    const char *path, struct shape *shape);

void layouts_declare(struct fake *kernel);
void events_boot(struct fake *kernel);
void tracing_boot(struct fake *kernel);

void devices_boot(struct fake *kernel);
