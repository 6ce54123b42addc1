// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/inquiry.h"

#include <stdarg.h>

/* The clocks that stamp events with the scheduler's time, as the log does. */
static bool is_the_logs_clock(const char *clock)
{
	return same_text(clock, "local") || same_text(clock, "global") || same_text(clock, "perf");
}

void inquiry_set_times(struct inquiry *inquiry)
{
	const struct trace *trace = inquiry->trace;

	inquiry->end = min_u64(inquiry->snapshot->now, inquiry->snapshot->panic_began);
	inquiry->trace_end = trace ? trace->covered_until : NO_TIME;
	if (inquiry->trace_end == NO_TIME)
		return;

	const struct buffer *buffer = trace->buffer;
	bool ran_to_the_end = buffer->recording.value && !buffer->is_snapshot &&
			      trace->covered_until == trace->last_time;

	inquiry->diagnosis->same_clock = is_the_logs_clock(buffer->clock);
	inquiry->trace_is_current = ran_to_the_end;
	if (!inquiry->diagnosis->same_clock || inquiry->end == NO_TIME)
		return;
	if (ran_to_the_end)
		inquiry->trace_end = inquiry->end;
	inquiry->trace_is_current = !is_long(inquiry, elapsed(inquiry->trace_end, inquiry->end));
}

uint64_t age_before_panic(const struct inquiry *inquiry, uint64_t age)
{
	uint64_t dying = elapsed(inquiry->end, inquiry->snapshot->now);

	return dying == NO_TIME ? age : elapsed(dying, age);
}

uint64_t silent_for(const struct inquiry *inquiry, uint64_t time)
{
	const struct trace *trace = inquiry->trace;

	if (!trace || buffer_is_damaged(trace->buffer))
		return NO_TIME;
	return elapsed(known_max(time, trace->covered_from), inquiry->trace_end);
}

struct maybe lasted_to_the_dump(const struct inquiry *inquiry, uint64_t time)
{
	if (is_long(inquiry, elapsed(time, inquiry->trace_end)))
		return known(false);
	return inquiry->trace_is_current ? known(true) : UNKNOWN;
}

bool sees(const struct inquiry *inquiry, uint32_t kinds, const char *key)
{
	return inquiry->trace && trace_sees_all(inquiry->trace, kinds, key);
}

bool sees_sends(const struct inquiry *inquiry, const struct net_device *device)
{
	return sees(inquiry, KIND(EV_START_XMIT), device->name) ||
	       (device->queues.count == 1 && sees(inquiry, KIND(EV_XMIT), device->name));
}

bool sees_interrupts(const struct inquiry *inquiry, const struct net_device *device)
{
	vec_each(line, &device->irqs)
		if (!sees(inquiry, KIND(EV_IRQ_ENTRY), say_number(known(line->number)).text))
			return false;
	return device->irqs.count > 0;
}

/* These hand each packet on at once, so the queues' activity leaves their packets out. */
static bool only_passes_packets_on(const struct net_device *device)
{
	return known_zero(device->up) ||
	       text_in_list(device->driver, "veth loopback netkit macvlan ipvlan vlan bridge bond");
}

static const struct net_device *device_meant_by(const struct inquiry *inquiry, const char *name)
{
	const struct net_device *first = devices_named(inquiry->snapshot->devices, name);
	const struct net_device *meant = NULL;

	if (!first || !first->name_is_shared)
		return first;
	for (const struct net_device *device = first; device; device = device->namesake) {
		if (only_passes_packets_on(device))
			continue;
		if (meant)
			return NULL;
		meant = device;
	}
	return meant;
}

const struct net_device *device_of_name(const struct inquiry *inquiry, uint32_t name)
{
	return name ? device_meant_by(inquiry, trace_name(inquiry->trace, name)) : NULL;
}

struct device_activity *traced_device(const struct inquiry *inquiry,
				      const struct net_device *device)
{
	if (!inquiry->trace || (device->name_is_shared && only_passes_packets_on(device)) ||
	    device_meant_by(inquiry, device->name) != device)
		return NULL;
	return activity_of_device(inquiry->activity, trace_device_id(inquiry->trace, device));
}

const struct napi_activity *traced_napi(const struct inquiry *inquiry, const struct napi *napi)
{
	return inquiry->activity ? map_get(&inquiry->activity->napis, napi->address) : NULL;
}

bool napis_are_idle(const struct net_device *device)
{
	vec_each(napi, &device->napis)
		if (!napi->state.known || napi->scheduled)
			return false;
	return true;
}

struct finding *report(struct inquiry *inquiry, enum hang_class class,
		       const struct net_device *device, const char *summary_format, ...)
{
	struct finding *finding = scope_new(inquiry->scope, struct finding);
	va_list args;

	va_start(args, summary_format);
	*finding = (struct finding){
		.serial = inquiry->found.count,
		.class = class,
		.device = device,
		.queue = NO_INDEX,
		.cpu = NO_INDEX,
		.summary = scope_vprintf(inquiry->scope, summary_format, args),
		.since = NO_TIME,
		.until = NO_TIME,
		.duration = NO_TIME,
		.ongoing = known(true),
	};
	va_end(args);
	return *vec_push(inquiry->scope, &inquiry->found) = finding;
}

void date_by_age(const struct inquiry *inquiry, struct finding *finding, uint64_t age)
{
	finding->duration = age;
	finding->since = elapsed(age, inquiry->end);
	finding->maybe_earlier = true;
}

void date_by_episode(const struct inquiry *inquiry, struct finding *finding, struct episode episode)
{
	finding->since = episode.from;
	finding->duration = episode_length(episode);
	finding->maybe_earlier =
		!is_long(inquiry, 10 * elapsed(inquiry->trace->covered_from, episode.from));
	finding->ongoing = lasted_to_the_dump(inquiry, episode.until);
	if (known_zero(finding->ongoing))
		finding->until = episode.until;
}

void rule_out(struct inquiry *inquiry, struct finding *finding, const char *text)
{
	*vec_push(inquiry->scope, &finding->ruled_out) = text;
}

void leave_open(struct inquiry *inquiry, struct finding *finding, const char *id, const char *text)
{
	*vec_push(inquiry->scope, &finding->alternatives) = (struct alternative){ id, text };
}

void cite_log(struct inquiry *inquiry, struct finding *finding, unsigned kinds, uint64_t since)
{
	const unsigned about_no_device =
		LOGGED(LOG_NO_MEMORY) | LOGGED(LOG_NOBODY_CARED) | LOGGED(LOG_LOCKUP);
	VEC(const struct log_line *) quoted = { 0 };
	const struct log_line *last = NULL;
	unsigned kinds_quoted = 0;
	size_t total = 0;

	vec_each(line, &inquiry->snapshot->log) {
		if (!(kinds & LOGGED(line->kind)) || (since != NO_TIME && line->time < since))
			continue;
		if (!(about_no_device & LOGGED(line->kind)) &&
		    !(finding->device && log_line_names(line, finding->device)))
			continue;
		if (!(kinds_quoted & LOGGED(line->kind)))
			*vec_push(inquiry->scope, &quoted) = line;
		kinds_quoted |= LOGGED(line->kind);
		last = line;
		total++;
	}
	vec_each(line, &quoted)
		cite(inquiry, finding, FROM_LOG, "[%s] %s", say_time((*line)->time).text,
		     (*line)->text);
	if (total > quoted.count)
		cite(inquiry, finding, FROM_LOG, "and %zu more such line%s, up to %s",
		     total - quoted.count, plural(total - quoted.count), say_time(last->time).text);
}

static void remark(struct inquiry *inquiry, struct lines *lines, const struct net_device *device,
		   const char *format, va_list args)
{
	if (device && !filter_wants(inquiry->filter, device))
		return;

	const char *text = scope_vprintf(inquiry->scope, format, args);

	lines_add(inquiry->scope, lines, "%s%s%s", device ? device->name : "", device ? ": " : "",
		  text);
}

void doubt(struct inquiry *inquiry, const struct net_device *device, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	remark(inquiry, &inquiry->diagnosis->doubts, device, format, args);
	va_end(args);
}

void note(struct inquiry *inquiry, const struct net_device *device, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	remark(inquiry, &inquiry->diagnosis->notes, device, format, args);
	va_end(args);
}

const char *say_task(const struct inquiry *inquiry, const struct task *task)
{
	if (!task->address)
		return "an unknown task";
	return scope_printf(inquiry->scope, "%d:%s", task->pid, task->comm);
}
