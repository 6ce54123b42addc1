// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/views.h"
#include "util/embed.h"

EMBED_TEXT(recorder_script, "kernel/netdev-times-record");

static const struct {
	const char *name;
	enum field field;
} probed_members[] = {
	{ "len", SKB_LEN },	      { "data_len", SKB_DATA_LEN },
	{ "protocol", SKB_PROTOCOL }, { "head", SKB_HEAD },
	{ "data", SKB_DATA },	      { "network_header", SKB_NETWORK_HEADER },
};

/* A function's first two arguments, by the names that kprobes have for the registers. */
static const struct {
	const char *machines, *first, *second;
} argument_registers[] = {
	{ "x86_64", "di", "si" },
	{ "aarch64", "x0", "x1" },
	{ "ppc64le ppc64", "r3", "r4" },
	{ "s390x", "r2", "r3" },
};

/* Names from the dump end up in a script that runs as root, so they are quoted whatever they hold.
 */
static void put_quoted(struct out *out, const char *text)
{
	out_char(out, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			out_text(out, "'\\''");
		else
			out_char(out, *text);
	}
	out_char(out, '\'');
}

/* What the recorder needs where kprobes have no $argN. What is unknown is left out. */
static void put_arguments(struct target *target, struct out *out)
{
	const char *prototype = target_prototype(target, "__netif_receive_skb_core");
	const char *first = prototype ? strchr(prototype, '(') : NULL;

	for (size_t i = 0; i < COUNT_OF(argument_registers); i++)
		if (text_in_list(target->machine, argument_registers[i].machines))
			out_printf(out, ",arg1=%s,arg2=%s", argument_registers[i].first,
				   argument_registers[i].second);
	if (first && starts_with(first, "(struct sk_buff *"))
		out_printf(out, ",rx_indirect=%d", starts_with(first, "(struct sk_buff **"));
}

static bool put_offsets(struct request *request, struct out *out)
{
	for (size_t i = 0; i < COUNT_OF(probed_members); i++) {
		const struct member *member =
			field_member(request->target, probed_members[i].field);

		/* Old 32-bit kernels keep network_header as a pointer. */
		if (!member ||
		    (probed_members[i].field == SKB_NETWORK_HEADER && member->size > 4)) {
			request_fail(
				request,
				scope_printf(request->scope,
					     "the address probes need %s, which this dump's types "
					     "lack; use `arm` without `addresses`",
					     field_paths(probed_members[i].field)));
			return false;
		}
		out_printf(out, "%s%s=%zu", i ? "," : " --skb-offsets ", probed_members[i].name,
			   member->offset);
	}
	put_arguments(request->target, out);
	return true;
}

static void put_devices(struct request *request, struct out *out)
{
	struct lines names = { 0 };

	vec_each(device, &request_devices(request)->all)
		if (filter_device_name(&request->settings.filter, device->name) &&
		    !lines_contain(&names, device->name))
			*vec_push(request->scope, &names) = device->name;
	vec_each(name, &names) {
		out_text(out, name == names.items ? " --dev " : ",");
		put_quoted(out, *name);
	}
}

void view_arm(struct request *request)
{
	struct out *script = out_open_memory(request->scope);

	out_text(script,
		 "#!/bin/sh\n"
		 "# Written by netdev_times " VERSION " for one kernel release. Run it as root:\n"
		 "#   sh THIS_FILE [--panic] ...    start recording\n"
		 "#   sh THIS_FILE status | freeze | stop [--discard]\n"
		 "case '\n"
		 "' in ?) ;; *) printf '%s\\n' \"This copy has CRLF line ends. Mend it: "
		 "tr -d '\\\\r' <COPY >MENDED\" >&2; exit 2 ;; esac #\n"
		 "made_for=");
	put_quoted(script, request->target->release);
	out_text(script,
		 "\nif [ \"$(uname -r)\" != \"$made_for\" ]; then\n"
		 "\techo \"This script is for kernel $made_for, but this is $(uname -r).\" >&2\n"
		 "\texit 2\n"
		 "fi\n"
		 "[ \"${1-}\" != start ] || shift\n"
		 "case ${1-} in\n"
		 "status | freeze | stop) ;;\n"
		 "*) set -- start");
	if (request->settings.filter.devices.count)
		put_devices(request, script);
	if (request->settings.addresses && !put_offsets(request, script))
		return;
	out_text(script, " \"$@\" ;;\nesac\n");
	out_text(script, strchr(recorder_script, '\n'));
	if (request->json)
		json_string(request->json, "script", out_memory_text(script));
	else
		out_text(request->out, out_memory_text(script));
	/* Whatever came up on the way would land in the script. */
	request->warnings_printed = warnings_count(request->target->warnings);
}
