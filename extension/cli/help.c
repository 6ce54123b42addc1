// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/help.h"

#include "cli/vocabulary.h"

static const char *const examples[][2] = {
	{ "summary", "Take a first look at a dump, traced or not" },
	{ "diagnose", "Say where the network hung, and why we think so" },
	{ "why 10.1.0.5:5432",
	  "Follow the connections to a server, and name the hop that stops them" },
	{ "rx dev=eth0 last=2ms", "Chart what eth0 received just before the trace ended" },
	{ "tx slower=10ms", "List slow transmits and the packets that never finished" },
	{ "events cpu=1 since=905.18 json > events.json", "Save one CPU's records for a script" },
	{ "arm dev=eth0 addresses > arm.sh", "Write a script that records the next hang" },
};

void help_write(struct out *out)
{
	out_wrapped(
		out, "", 2,
		"Finds the ftrace ring buffer in the dump, charts each packet's way in and out, "
		"and joins that to the state of the queues. Views and options come in any "
		"order. With no view, rx and tx are shown.");
	out_text(out, "\n  Views:\n");
	for (const struct view *view = all_views; view->name; view++)
		out_wrapped(out, scope_printf(out->scope, "    %s", view->name), 14, view->help);
	out_text(out, "\n  Options. Filters select what is shown, never how events are paired:\n");
	for (const struct option *option = all_options; option->name; option++)
		out_wrapped(out,
			    scope_printf(out->scope, "    %s%s%s", option->name,
					 option->value ? "=" : "",
					 option->value ? option->value : ""),
			    21, option->help);
	out_text(out, "\nEXAMPLES");
	for (size_t i = 0; i < COUNT_OF(examples); i++)
		out_printf(out, "\n  %s:\n\n    crash> netdev_times %s\n", examples[i][1],
			   examples[i][0]);
}
