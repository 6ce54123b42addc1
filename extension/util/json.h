// SPDX-License-Identifier: GPL-2.0-or-later
/* A streaming JSON writer. `key` is NULL for the items of an array and for the document. */
#pragma once

#include "util/out.h"

struct json {
	struct out *out;
	unsigned depth;
	bool needs_comma;
};

void json_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Starts a value that the caller writes to json->out itself. */
void json_key(struct json *json, const char *key);

void json_null(struct json *json, const char *key);
/* null for NULL. */
void json_string(struct json *json, const char *key, const char *text);
void json_strings(struct json *json, const char *key, const char *const *texts, size_t count);
void json_bool(struct json *json, const char *key, bool value);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_maybe(struct json *json, const char *key, struct maybe number);
void json_maybe_bool(struct json *json, const char *key, struct maybe value);
/* For CPU, queue and such numbers: null when negative. */
void json_index(struct json *json, const char *key, int64_t index);
void json_address(struct json *json, const char *key, uint64_t address);
/* A decimal string of seconds, and an integer of nanoseconds; null for NO_TIME. */
void json_seconds(struct json *json, const char *key, uint64_t ns);
void json_ns(struct json *json, const char *key, uint64_t ns);
