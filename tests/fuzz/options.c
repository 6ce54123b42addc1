// SPDX-License-Identifier: GPL-2.0-or-later
/* Any command line is either refused in one printable line, or runs. */
#include "harness.h"

#include "cli/options.h"

#define MAX_WORDS 100

static struct fake *kernel;

void set_up(void)
{
	static const char *const lines[] = {
		"rx tx dev=eth0,eth[1-9]* cpu=0,1-5 pid=7 queue=3",
		"TX --dev \"eth0, eth1\" since=1.000001: until = 2sec json",
		"drops last=1.5s src=10.0.0.0/24 dst=[fd00::1]/64 port=53",
		"stats slower=2.5 ms instance=global loose",
		"diagnose stall=500us storm=10 loss=5%",
		"rx style=perf debug",
	};

	kernel = boot_machine(0, 2);
	emit_traffic(kernel, NS_PER_SEC);
	for (size_t i = 0; i < COUNT_OF(lines); i++)
		add_seed(lines[i], strlen(lines[i]));
	for (const struct view *view = all_views; view->name; view++)
		add_seed(view->name, strlen(view->name));
	for (const struct option *option = all_options; option->name; option++)
		add_seed(option->name, strlen(option->name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct scope scope = { 0 };
	char *line = scope_alloc(&scope, size + 1, 1);
	const char *words[MAX_WORDS];
	struct options options;
	size_t count = 0;

	memcpy(line, data, size);
	/* Each in memory of its own, so that reading past a word is seen. */
	for (char *rest = scope_printf(&scope, "%s", line); rest && count < MAX_WORDS;) {
		words[count] = scope_printf(&scope, "%s", strsep(&rest, " "));
		count += *words[count] != '\0';
	}

	const char *mistake = options_parse(&scope, count, words, &options);

	if (mistake) {
		check_output(mistake);
		require(*mistake && !strchr(mistake, '\n'));
	} else if (!options.settings.out_path && !options.key_path) {
		/* With out= or key=, the fuzzer would choose a file to write. */
		check_output(fake_run(kernel, line));
	}
	scope_release(&scope);
	return 0;
}
