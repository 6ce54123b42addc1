// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/selectors.h"

#include <ctype.h>

#include "analysis/log.h"
#include "cli/options.h"
#include "events/cursor.h"
#include "events/marks.h"
#include "report/socket_row.h"

#define MAX_DEVICES_NAMED 20
/* IFNAMSIZ bytes, all escaped. */
#define LONGEST_NAME 64

struct selecting {
	struct request *request;
	/* NULL if there is none, or once its names have been added. */
	struct trace *trace;
	bool for_verdict;
	struct lines names;
};

static const char *first_match(struct device_pattern pattern, const struct lines *names)
{
	vec_each(name, names)
		if (pattern_matches(pattern, *name))
			return *name;
	return NULL;
}

/* What `ip` writes for a device: eth0, eth0:, the label eth0:1, or bond0.7@bond0:. */
static struct device_pattern as_ip_has_it(struct scope *scope, const char *text)
{
	char *name = scope_printf(scope, "%.*s", (int)strcspn(text, ":"), text);
	char *at = strrchr(name, '@');

	if (at)
		*at = '\0';
	return (struct device_pattern){ name, BY_NAME, at ? at + 1 : NULL };
}

/* The kernel allows * and @ in a name, so a name as it stands comes first. */
static bool read_as_known(const struct selecting *selecting, struct device_pattern *pattern)
{
	const struct device_pattern readings[] = {
		{ pattern->text, BY_NAME, NULL },
		{ pattern->text, BY_GLOB, NULL },
		as_ip_has_it(selecting->request->scope, pattern->text),
	};

	for (size_t i = 0; i < COUNT_OF(readings); i++) {
		if (first_match(readings[i], &selecting->names)) {
			*pattern = readings[i];
			return true;
		}
	}
	return false;
}

/* The trace may know devices that were gone or renamed by the time of the dump. */
static void add_traced_names(struct selecting *selecting)
{
	struct request *request = selecting->request;

	trace_survey(selecting->trace);
	vec_each(name, &selecting->trace->devices_seen)
		if (!devices_named(request->devices, *name))
			*vec_push(request->scope, &selecting->names) = *name;
	selecting->trace = NULL;
}

/* One that cannot be unregistered is on no list, and is just what the user may ask about. */
static void add_unregistering_names(struct request *request, struct device_pattern wanted,
				    struct lines *names)
{
	struct snapshot *snapshot = request_snapshot(request);

	unregistering_read(snapshot);
	vec_each(entry, &snapshot->unregistering.devices)
		if (!lines_contain(names, entry->device.name))
			*vec_push(request->scope, names) = entry->device.name;
	/* Only the log has it if the wait is over, or the task that waits was on a CPU. */
	vec_each(line, &snapshot->log) {
		const char *name = log_unregistering_name(request->scope, line->text);

		if (name && pattern_matches(wanted, name)) {
			*vec_push(request->scope, names) = name;
			return;
		}
	}
}

static const char *no_such_device(const struct selecting *selecting, const char *text)
{
	struct scope *scope = selecting->request->scope;
	const struct lines *names = &selecting->names;

	return scope_printf(scope, "dev=%.*s matches no device%s; this dump has: %s", LONGEST_NAME,
			    text, selecting->trace ? " at the dump, so there is no verdict" : "",
			    names->count ? lines_join(scope, names, MAX_DEVICES_NAMED)
					 : "none that can be read");
}

static const char *resolve_pattern(struct selecting *selecting, struct device_pattern *pattern)
{
	const char *text = pattern->text;

	if (read_as_known(selecting, pattern))
		return NULL;
	/* No rule is asked about a device that is gone, and its verdict would be clear. */
	if (selecting->trace && !selecting->for_verdict)
		add_traced_names(selecting);
	if (read_as_known(selecting, pattern))
		return NULL;
	add_unregistering_names(selecting->request, (struct device_pattern){ text, BY_GLOB, NULL },
				&selecting->names);
	if (read_as_known(selecting, pattern))
		return NULL;

	/* `eth` names a family, but eth1 is not eth10. A verdict is never left to such a guess. */
	pattern->match = BY_PART;
	if (!selecting->for_verdict && !isdigit((unsigned char)text[strlen(text) - 1]) &&
	    first_match(*pattern, &selecting->names))
		return NULL;
	return no_such_device(selecting, text);
}

/* The length of a list's first item, which takes in commas if that makes it a device's name. */
static size_t first_item_length(const struct devices *devices, const char *list)
{
	size_t length = strnlen(list, LONGEST_NAME);

	/* strchr() finds the end of the text too. */
	while (length &&
	       !(strchr(",:@", list[length]) && intern_find(&devices->names, list, length)))
		length--;
	return length + strcspn(list + length, ",");
}

static void add_list(struct request *request, const char *list)
{
	while (*list) {
		size_t length = first_item_length(request_devices(request), list);

		if (length)
			vec_push(request->scope, &request->settings.filter.devices)->text =
				scope_printf(request->scope, "%.*s", (int)length, list);
		list += length + (list[length] == ',');
	}
}

static const char *add_bare_word(struct request *request, const char *word)
{
	const char *text = text_escape(request->scope, word, strlen(word));

	if (!devices_named(request_devices(request), text) &&
	    !devices_named(request->devices, as_ip_has_it(request->scope, text).text))
		return options_unknown_word(request->scope, word);
	vec_push(request->scope, &request->settings.filter.devices)->text = text;
	return NULL;
}

static const char *resolve_devices(struct request *request, const struct options *options,
				   struct trace *trace)
{
	struct selecting selecting = { request, trace, options_give_verdict(options), { 0 } };
	struct filter *filter = &request->settings.filter;
	const char *mistake = NULL;

	for (size_t i = 0; i < options->bare_words.count && !mistake; i++)
		mistake = add_bare_word(request, options->bare_words.items[i]);
	vec_each(list, &options->device_lists)
		add_list(request, *list);
	if (filter->devices.count)
		vec_each(device, &request->devices->by_name)
			*vec_push(request->scope, &selecting.names) = (*device)->name;
	for (size_t i = 0; i < filter->devices.count && !mistake; i++)
		mistake = resolve_pattern(&selecting, &filter->devices.items[i]);
	return mistake;
}

static const char *resolve_namespace(struct request *request, const struct options *options)
{
	const struct devices *devices = request_devices(request);
	struct maybe *wanted = &request->settings.filter.netns;
	struct lines inodes = { 0 };
	uint64_t net = 0;

	if (options->wants_host)
		*wanted = devices->host_netns;
	if (!wanted->known)
		return "netns=host cannot be used: init_net cannot be read from this dump";
	vec_each(device, &devices->all) {
		if (device->namespace.known && device->namespace.value == wanted->value)
			return NULL;
		if (device->net != net)
			lines_add(request->scope, &inodes, "%s",
				  format_number(device->namespace).text);
		net = device->net;
	}
	return scope_printf(request->scope,
			    "netns=%" PRIu64 " matches no namespace; this dump has: %s",
			    wanted->value, lines_join(request->scope, &inodes, MAX_DEVICES_NAMED));
}

/* That a name exists does not yet put it in the namespace, or on the link, that was asked for. */
static const char *check_fit(struct request *request, struct device_pattern pattern)
{
	struct maybe netns = request->settings.filter.netns;

	if (!netns.known && !pattern.link)
		return NULL;
	vec_each(device, &request->devices->all)
		if (pattern_fits(pattern, device) &&
		    (!netns.known || device->namespace.value == netns.value))
			return NULL;
	return scope_printf(request->scope, "dev=%.*s%s%.*s matches no device%s", LONGEST_NAME,
			    pattern.text, pattern.link ? "@" : "", LONGEST_NAME,
			    pattern.link ? pattern.link : "",
			    netns.known ? " in that namespace; `state` with netns= alone lists them"
					: "; `state` shows what each is linked to");
}

/* The most queues that a selected device has. UINT64_MAX if that of one is unknown. */
static uint64_t most_queues(struct request *request, bool only_in_use)
{
	uint64_t most = 0;

	vec_each(device, &request_devices(request)->all)
		if (filter_wants(&request->settings.filter, device) &&
		    !(only_in_use && (device->is_noqueue || known_zero(device->up))))
			most = max_u64(most, device->queue_count.known ? device->queue_count.value
								       : UINT64_MAX);
	return most;
}

/* A device may have more receive rings than transmit queues. */
static bool has_such_ring(struct request *request)
{
	const struct filter *filter = &request->settings.filter;

	vec_each(device, &request_snapshot(request)->devices->all)
		vec_each(ring, &device->hardware.rings)
			if (filter_wants(filter, device) &&
			    filter_number(filter->queue, ring->queue))
				return true;
	return false;
}

/* The device may be gone, or have had more queues. */
static bool traced_such_queue(struct filter *filter, struct trace *trace)
{
	struct stream *stream =
		stream_open(trace, KIND(EV_START_XMIT) | KIND(EV_TIMEOUT) | KIND(EV_OTHER));
	bool found = false;
	struct mark mark;

	for (const struct event *event; !found && (event = stream_next(stream));) {
		if (event->kind != EV_OTHER)
			found = filter_number(filter->queue, event->queue) &&
				filter_device(filter, trace, event->name);
		else if (mark_read(trace, stream_record(stream), &mark) && mark.queue.known)
			found = mark.queue.value == filter->queue.value &&
				filter_device_name(filter, mark.dev);
	}
	stream_close(stream);
	return found;
}

static const char *check_queue(struct request *request, const struct options *options,
			       struct trace *trace)
{
	struct filter *filter = &request->settings.filter;
	bool for_verdict = options_give_verdict(options);
	uint64_t count = 0;

	/* An idle bond's sixteen queues must not make a NIC that has one look clear. */
	if (for_verdict) {
		request_snapshot(request);
		count = most_queues(request, true);
	}
	count = count ? count : most_queues(request, false);
	if (filter->queue.value < count ||
	    (!for_verdict && (trace ? traced_such_queue(filter, trace) : has_such_ring(request))))
		return NULL;
	return scope_printf(
		request->scope, "queue=%" PRIu64 " matches no transmit queue%s%s",
		filter->queue.value, filter_has_devices(filter) ? " of those devices" : "",
		count ? scope_printf(request->scope, "; the highest is %" PRIu64, count - 1) : "");
}

static bool has_such_task(struct snapshot *snapshot, uint64_t pid)
{
	vec_each(task, &tasks_list(snapshot)->all)
		if ((uint64_t)task->pid == pid)
			return true;
	return false;
}

/* A verdict about nothing would be clear. A task may hold a tap or an NFQUEUE, and no socket. */
static const char *check_sockets(struct request *request)
{
	const struct filter *filter = &request->settings.filter;
	struct snapshot *snapshot = request_snapshot(request);

	sockets_read(snapshot);
	vec_each(socket, &snapshot->inet.all)
		if (filter_socket(filter, socket))
			return NULL;
	if (filter_has_addresses(filter) || filter->either.version || filter->comm ||
	    !filter->pid.known)
		return "no socket matches these selectors, so there is no verdict; `sockets all` "
		       "lists them";
	return has_such_task(snapshot, filter->pid.value)
		       ? NULL
		       : scope_printf(request->scope, "pid=%" PRIu64 " matches no task",
				      filter->pid.value);
}

const char *select_devices(struct request *request, const struct options *options,
			   struct trace *trace)
{
	struct filter *filter = &request->settings.filter;
	const char *mistake = resolve_devices(request, options, trace);

	if (!mistake && (filter->netns.known || options->wants_host))
		mistake = resolve_namespace(request, options);
	for (size_t i = 0; i < filter->devices.count && !mistake; i++)
		mistake = check_fit(request, filter->devices.items[i]);
	if (filter->either.version) {
		links_read(request_snapshot(request));
		filter->all_devices = request->devices;
	}
	if (!mistake && options_give_verdict(options) && filter_has_sockets(filter)) {
		mistake = check_sockets(request);
		filter->picks_sockets = !mistake;
		/* Beside charts, they may mean a flow that has ended. The verdict is then the
		 * host's. */
		if (options_taken(options) & TAKES_LOOSE)
			mistake = NULL;
	}
	if (mistake)
		return mistake;
	if (filter_has_devices(filter))
		filter_select_devices(request->scope, filter, request_devices(request));
	/* The recorder knows devices by name only. */
	if (filter->netns.known && options_name(options, "arm"))
		return "netns= does not apply to arm: events carry no namespace, so give dev=";
	return filter->queue.known ? check_queue(request, options, trace) : NULL;
}
