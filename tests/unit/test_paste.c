// SPDX-License-Identifier: GPL-2.0-or-later
/* A name in a printed command still selects its device after a real shell has read it. */
#include "check.h"

#include <stdio.h>

#include "util/paste.h"
#include "util/text.h"

static const char *const names[] = { "eth0.7", "x|echo", "a;echo", "$(echo)", "`echo`",	 "it's",
				     "a\"b",   "c,d",	 "*",	   "[ab]",    "-v",	 "end\\",
				     "^a$",    "e(f",	 "#a",	   "a&echo",  "\xc3\xa9" };

static const char *shell(const char *command, const char *name)
{
	char output[256] = "";

	setenv("NAME", name, 1);

	FILE *pipe = popen(command, "r"); // NOLINT(cert-env33-c): the shell is what is tested

	assert_non_null(pipe);
	assert_true(fread(output, 1, sizeof(output) - 1, pipe));
	assert_int_equal(pclose(pipe), 0);
	return text_of("%s", output);
}

TEST(pasted_name_selects_its_device_alone)
{
	BOOT(0);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		fake_device(kernel, names[i], 1);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *name = text_escape(&kernel->scope, names[i], SIZE_MAX);
		const char *word = text_of("dev=%s", paste_device(&kernel->scope, name));
		const char *forms[] = { word, shell(text_of("printf %%s %s", word), "") };

		for (size_t j = 0; j < COUNT_OF(forms); j++) {
			const cJSON *devices =
				at(run_json(text_of("state %s", forms[j])), "devices");

			assert_int_equal(cJSON_GetArraySize(devices), 1);
			assert_string_equal(at(devices, "0.name")->valuestring, name);
		}
	}
}

TEST(pasted_grep_keeps_the_line_with_the_name)
{
	BOOT(0);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *name = text_escape(&kernel->scope, names[i], SIZE_MAX);
		const char *command = text_of("printf '%%s\\n' 0 \"$NAME: up\" | LC_ALL=C %s",
					      paste_grep(&kernel->scope, name));

		assert_string_equal(shell(command, names[i]), text_of("%s: up\n", names[i]));
	}
}
