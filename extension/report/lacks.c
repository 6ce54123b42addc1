// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/lacks.h"

#define INDENT 4

struct lack {
	const char *what, *cost;
};

struct lacks {
	struct lack *items;
	size_t count, capacity;
};

static const struct {
	const char *event, *field, *cost;
} wanted_events[] = {
	{ "net_dev_start_xmit", NULL,
	  "a traced packet has no queue number on a device with several queues" },
	{ "net_dev_xmit_timeout", NULL, "only the log and the recorder's watcher date a timeout" },
	{ "napi_poll", "work", "a NAPI that polls in vain is not found" },
	{ "kfree_skb", "reason", "drops have a place and no reason" },
};

static const struct {
	enum field field;
	struct lack lack;
} wanted_members[] = {
	{ DEV_XDP, { "net_device.xdp_state", "an XDP program cannot be ruled out" } },
	{ NAPI_IRQ,
	  { "napi_struct.irq", "only a driver's rings or a trace tie a NAPI to its interrupt" } },
	{ TXQ_BQL_QUEUED,
	  { "byte queue limits", "only a driver's rings or a trace show what is in flight" } },
	{ TASK_QUEUED,
	  { "task_struct.sched_info", "the time that ksoftirqd has waited for a CPU is unknown" } },
	{ TIMER_BASE_NEXT,
	  { "timer_base.next_expiry", "a pending timer softirq does not date a CPU's stall" } },
};

static const struct {
	const char *symbol;
	struct lack lack;
} wanted_symbols[] = {
	{ "ftrace_events", { "event tracing", "nothing can be recorded or charted" } },
	{ "register_kprobe", { "kprobes", "`arm addresses` cannot record addresses" } },
	{ "btf_modules",
	  { "BTF of modules", "the types of a driver or qdisc that is a module need `mod -s`" } },
};

static struct format *format_named(struct formats *formats, const char *name)
{
	for (size_t id = 0; id < MAX_EVENT_TYPES; id++) {
		struct format *format = formats->by_id[id];

		if (format && same_text(format_of_call(formats, format->call)->name, name))
			return format;
	}
	return NULL;
}

static void find_in_tracer(struct formats *formats, struct lacks *lacks)
{
	struct scope *scope = formats->target->scope;

	for (size_t i = 0; i < COUNT_OF(wanted_events); i++) {
		const char *name = wanted_events[i].event, *field = wanted_events[i].field;
		struct format *format = format_named(formats, name);

		if (format && field && !format->loaded)
			format_load(formats, format);
		if (!format)
			*vec_push(scope, lacks) =
				(struct lack){ scope_printf(scope, "the event %s", name),
					       wanted_events[i].cost };
		else if (field && format->event && !tep_find_field(format->event, field))
			*vec_push(scope, lacks) =
				(struct lack){ scope_printf(scope, "the %s of %s", field, name),
					       wanted_events[i].cost };
	}
	if (!field_exists(formats->target, FILE_TRIGGERS))
		*vec_push(scope, lacks) =
			(struct lack){ "event triggers",
				       "only the recorder's watcher can freeze it" };
}

/* The members that every known kernel has, by what they are read for. */
static void find_in_layout(struct target *target, struct lacks *lacks)
{
	const char *purpose = NULL;

	for (enum field field = 0; field < FIELD_COUNT && !target_cancelled(target); field++) {
		if (field_is_optional(field) || field_exists(target, field))
			continue;

		const char *name = field_name(target->scope, field);

		if (purpose == field_purpose(field)) {
			vec_last(lacks)->what =
				scope_printf(target->scope, "%s, %s", vec_last(lacks)->what, name);
			continue;
		}
		purpose = field_purpose(field);
		*vec_push(target->scope, lacks) =
			(struct lack){ name,
				       scope_printf(target->scope, "%s may be unknown", purpose) };
	}
}

static struct lacks find_lacks(struct target *target, struct formats *formats)
{
	struct lacks lacks = { 0 };

	for (size_t i = 0; i < COUNT_OF(wanted_symbols); i++)
		if (!target_symbol(target, wanted_symbols[i].symbol).known)
			*vec_push(target->scope, &lacks) = wanted_symbols[i].lack;
	if (formats)
		find_in_tracer(formats, &lacks);
	for (size_t i = 0; i < COUNT_OF(wanted_members); i++)
		if (!field_exists(target, wanted_members[i].field))
			*vec_push(target->scope, &lacks) = wanted_members[i].lack;
	if (!target_enumerator(target, "NAPI_STATE_LISTED").known)
		*vec_push(target->scope, &lacks) =
			(struct lack){ "NAPI_STATE_LISTED",
				       "a NAPI that was never enabled looks like a stuck one" };
	if (!target->has_few_types)
		find_in_layout(target, &lacks);
	return lacks;
}

void show_lacks(struct request *request)
{
	struct lacks lacks = find_lacks(request->target, request_tracing(request)->formats);
	struct json *json = request->json;

	if (json) {
		json_array(json, "lacks");
		vec_each(lack, &lacks) {
			json_object(json, NULL);
			json_string(json, "what", lack->what);
			json_string(json, "cost", lack->cost);
			json_end_object(json);
		}
		json_end_array(json);
	} else if (lacks.count) {
		out_text(request->out, "This kernel lacks\n");
		vec_each(lack, &lacks)
			out_wrapped(request->out, "  -", INDENT,
				    scope_printf(request->scope, "%s: %s", lack->what, lack->cost));
		out_char(request->out, '\n');
	}
}
