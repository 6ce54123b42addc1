// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/json.h"

/* Values this shallow start a line, so that each event, run or packet has a line of its own. */
#define DEEPEST_LINE_BREAK 2

static void put_quoted(struct out *out, const char *text)
{
	out_char(out, '"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		/* What is not ASCII has come through text_escape_typed(), so it is UTF-8. */
		if (*at < ' ' || *at == 0x7f) {
			out_printf(out, "\\u%04x", *at);
			continue;
		}
		if (*at == '"' || *at == '\\')
			out_char(out, '\\');
		out_char(out, (char)*at);
	}
	out_char(out, '"');
}

void json_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		out_char(json->out, ',');
	if (json->depth && json->depth <= DEEPEST_LINE_BREAK)
		out_char(json->out, '\n');
	if (key) {
		put_quoted(json->out, key);
		out_char(json->out, ':');
	}
	json->needs_comma = true;
}

static void open_bracket(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	out_char(json->out, bracket);
	json->depth++;
	json->needs_comma = false;
}

static void close_bracket(struct json *json, char bracket)
{
	out_char(json->out, bracket);
	json->needs_comma = true;
	if (--json->depth == 0)
		out_char(json->out, '\n');
}

void json_object(struct json *json, const char *key)
{
	open_bracket(json, key, '{');
}

void json_end_object(struct json *json)
{
	close_bracket(json, '}');
}

void json_array(struct json *json, const char *key)
{
	open_bracket(json, key, '[');
}

void json_end_array(struct json *json)
{
	close_bracket(json, ']');
}

void json_null(struct json *json, const char *key)
{
	json_key(json, key);
	out_text(json->out, "null");
}

void json_string(struct json *json, const char *key, const char *text)
{
	json_key(json, key);
	if (text)
		put_quoted(json->out, text);
	else
		out_text(json->out, "null");
}

void json_strings(struct json *json, const char *key, const char *const *texts, size_t count)
{
	json_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_string(json, NULL, texts[i]);
	json_end_array(json);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	out_text(json->out, value ? "true" : "false");
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	out_uint(json->out, value, 0);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	json_key(json, key);
	out_int(json->out, value);
}

void json_maybe(struct json *json, const char *key, struct maybe number)
{
	if (number.known)
		json_uint(json, key, number.value);
	else
		json_null(json, key);
}

void json_maybe_bool(struct json *json, const char *key, struct maybe value)
{
	if (value.known)
		json_bool(json, key, value.value != 0);
	else
		json_null(json, key);
}

void json_index(struct json *json, const char *key, int64_t index)
{
	json_maybe(json, key, index < 0 ? UNKNOWN : known((uint64_t)index));
}

void json_address(struct json *json, const char *key, uint64_t address)
{
	json_key(json, key);
	out_text(json->out, "\"0x");
	out_hex(json->out, address);
	out_char(json->out, '"');
}

void json_seconds(struct json *json, const char *key, uint64_t ns)
{
	if (ns == NO_TIME) {
		json_null(json, key);
		return;
	}
	json_key(json, key);
	out_char(json->out, '"');
	out_seconds(json->out, ns, 0);
	out_char(json->out, '"');
}

void json_ns(struct json *json, const char *key, uint64_t ns)
{
	json_maybe(json, key, ns == NO_TIME ? UNKNOWN : known(ns));
}
