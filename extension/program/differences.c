// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/differences.h"

#include "util/text.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define each_item(item, array)                                                                     \
	for (const cJSON *item = (array) ? (array)->child : NULL; item; item = item->next)
// NOLINTEND(bugprone-macro-parentheses)

struct pair {
	const cJSON *before, *after;
};

struct finder {
	struct differences found;
	bool counts;
	uint64_t host_netns;
};

static struct difference *add(struct finder *finder, enum motion motion, const char *kind,
			      struct pair pair, const char *subject, const char *detail)
{
	*vec_push(&program_scope, &finder->found.of[motion]) =
		(struct difference){ kind, subject, detail, pair.after ? pair.after : pair.before,
				     UNKNOWN };
	return vec_last(&finder->found.of[motion]);
}

/* Unknown too if the counter went back, as after a reset. */
static struct maybe growth(struct pair pair, const char *path)
{
	struct maybe before = number_at(pair.before, path), after = number_at(pair.after, path);

	return before.known && after.known && after.value >= before.value
		       ? known(after.value - before.value)
		       : UNKNOWN;
}

static bool has_in_both(struct pair pair, const char *path)
{
	return number_at(pair.before, path).value && number_at(pair.after, path).value;
}

static const char *value_at(const cJSON *from, const char *path)
{
	const cJSON *item = item_at(from, path);
	char *printed = item && !cJSON_IsString(item) ? cJSON_PrintUnformatted(item) : NULL;
	const char *text = printed ? text_of("%s", printed) : item ? item->valuestring : "unknown";

	free(printed);
	return text;
}

static const char *step_of(struct pair pair, const char *path)
{
	const char *name = strrchr(path, '.');

	return text_of("%s %s > %s", name ? name + 1 : path, value_at(pair.before, path),
		       value_at(pair.after, path));
}

/* `paths` has spaces between them. */
static void note_changes(struct finder *finder, const char *kind, struct pair pair,
			 const char *subject, const char *paths)
{
	for (char *rest = text_of("%s", paths), *path; (path = strsep(&rest, " "));)
		if (item_at(pair.before, path) && item_at(pair.after, path) &&
		    !cJSON_Compare(item_at(pair.before, path), item_at(pair.after, path), true))
			add(finder, CHANGED, kind, pair, subject, step_of(pair, path));
}

/* Calls `judge` for each item of either array, with its like in the other or NULL. */
static void pair_up(struct finder *finder, struct pair documents, const char *array,
		    const char *(*key_of)(const cJSON *),
		    void (*judge)(struct finder *, struct pair))
{
	struct intern_table keys = { 0 };
	VEC(struct pair) pairs = { 0 };

	for (int side = 0; side < 2; side++) {
		each_item(item, item_at(side ? documents.after : documents.before, array))
		{
			const char *key = key_of(item);
			uint32_t id = intern(&program_scope, &keys, key, strlen(key));
			struct pair *pair = vec_reach(&program_scope, &pairs, id - 1);

			*(side ? &pair->after : &pair->before) = item;
		}
	}
	vec_each(pair, &pairs)
		judge(finder, *pair);
}

static const char *in_netns(const struct finder *finder, const cJSON *object, const char *name)
{
	struct maybe netns = number_at(object, "netns");

	return netns.known && netns.value != finder->host_netns
		       ? text_of("%s in netns %" PRIu64, name, netns.value)
		       : name;
}

static const char *device_key(const cJSON *device)
{
	return text_of("%s %s", value_at(device, item_at(device, "name") ? "name" : "dev"),
		       value_at(device, "netns"));
}

static const cJSON *tx_ring(const cJSON *device, struct maybe queue)
{
	each_item(ring, item_at(device, "rings")) if (same_text(text_at(ring, "direction"), "tx") &&
						      number_at(ring, "queue").known &&
						      number_at(ring, "queue").value ==
							      queue.value) return ring;
	return NULL;
}

static void judge_queue(struct finder *finder, struct pair devices, struct pair queues)
{
	struct maybe index = number_at(queues.after, "queue");
	struct pair rings = { tx_ring(devices.before, index), tx_ring(devices.after, index) };
	const char *subject =
		in_netns(finder, devices.after,
			 text_of("%s tx-%" PRIu64, value_at(devices.after, "name"), index.value));
	struct maybe completed = growth(queues, "bql_completed");
	bool has_ring = item_at(rings.before, "consumer") && item_at(rings.after, "consumer");
	bool ring_stands = has_ring && known_zero(growth(rings, "consumer"));
	bool was_reset = growth(queues, "timeouts").value;
	/* Some drivers leave a few finished descriptors until the next send. */
	bool waits =
		has_in_both(queues, "bytes_in_flight") || has_in_both(queues, "stopped") ||
		has_in_both(queues, "qdisc.packets") ||
		(has_in_both(rings, "outstanding") && known_zero(number_at(rings.after, "done")));

	if (was_reset)
		add(finder, CHANGED, "queue", devices, subject, step_of(queues, "timeouts"))
			->queue = index;
	else if (completed.value || (has_ring && !ring_stands))
		add(finder, MOVING, "queue", devices, subject,
		    completed.value ? text_of("%" PRIu64 " bytes completed", completed.value)
				    : step_of(rings, "consumer"))
			->queue = index;
	/* A ring's index comes round again, so it counts only if the device sent nothing either. */
	else if (waits &&
		 (known_zero(completed) || (ring_stands && has_in_both(queues, "stopped") &&
					    growth(queues, "trans_start_age_ns").value)))
		add(finder, STILL, "queue", devices, subject,
		    text_of("nothing completed; %s, qdisc %s",
			    has_ring ? step_of(rings, "outstanding")
				     : step_of(queues, "bytes_in_flight"),
			    step_of(queues, "qdisc.packets")))
			->queue = index;
}

static void judge_device(struct finder *finder, struct pair pair)
{
	const cJSON *device = pair.after ? pair.after : pair.before;
	const char *subject = in_netns(finder, device, value_at(device, "name"));

	if (!pair.before || !pair.after) {
		add(finder, CHANGED, "device", pair, subject, pair.after ? "new" : "gone");
		return;
	}
	note_changes(finder, "device", pair, subject,
		     "driver firmware up carrier mtu addresses uppers bond.active_port");
	if (!finder->counts)
		return;
	note_changes(finder, "device", pair, subject, "carrier_changes");

	struct pair queues = { item_at(pair.before, "queues"), item_at(pair.after, "queues") };

	queues = (struct pair){ queues.before ? queues.before->child : NULL,
				queues.after ? queues.after->child : NULL };
	for (; queues.before && queues.after;
	     queues = (struct pair){ queues.before->next, queues.after->next })
		judge_queue(finder, pair, queues);
}

static bool counts_trouble(const char *name)
{
	static const char *const words[] = { "rop",	    "rror",	"Errs",	    "Fail",
					     "Overflow",    "NoRoutes", "Discards", "Timeouts",
					     "RetransSegs", "Filter",	"missed" };

	for (size_t i = 0; name && i < COUNT_OF(words); i++)
		if (strstr(name, words[i]))
			return true;
	return false;
}

static void note_counters(struct finder *finder, struct pair objects, struct pair counters,
			  const char *subject)
{
	each_item(counter, counters.after) if (counts_trouble(counter->string) &&
					       growth(counters, counter->string).value)
		add(finder, CHANGED, "counter", objects, subject,
		    text_of("%s +%" PRIu64, counter->string,
			    growth(counters, counter->string).value));
}

static void judge_device_counters(struct finder *finder, struct pair pair)
{
	const char *subject = in_netns(finder, pair.after, value_at(pair.after, "dev"));

	if (growth(pair, "rx_packets").value)
		add(finder, MOVING, "device", pair, subject,
		    text_of("rx_packets +%" PRIu64, growth(pair, "rx_packets").value));
	note_counters(finder, pair, pair, subject);
}

static const char *netns_key(const cJSON *namespace)
{
	return value_at(namespace, "netns");
}

static void judge_namespace(struct finder *finder, struct pair pair)
{
	note_counters(
		finder, pair,
		(struct pair){ item_at(pair.before, "counters"), item_at(pair.after, "counters") },
		in_netns(finder, pair.after, "the stack"));
}

static const char *end_of(const cJSON *socket, const char *address, const char *port)
{
	const char *text = value_at(socket, address);

	return text_of(strchr(text, ':') ? "[%s]:%s" : "%s:%s", text, value_at(socket, port));
}

/* Several listeners may share a port, so those are told apart by their address. */
static const char *socket_key(const cJSON *socket)
{
	return text_of("%s %s %s %s %s", value_at(socket, "protocol"), value_at(socket, "netns"),
		       end_of(socket, "src", "sport"), end_of(socket, "dst", "dport"),
		       number_at(socket, "dport").value ? "" : value_at(socket, "address"));
}

static void judge_socket(struct finder *finder, struct pair pair)
{
	const cJSON *socket = pair.after ? pair.after : pair.before;
	const char *comm = text_at(socket, "comm") ? text_at(socket, "comm") : "(no process)";
	const char *subject =
		in_netns(finder, socket,
			 number_at(socket, "dport").value
				 ? text_of("%s > %s", comm, end_of(socket, "dst", "dport"))
				 : text_of("%s on %s %s", comm, value_at(socket, "protocol"),
					   end_of(socket, "src", "sport")));
	struct maybe acked = growth(pair, "tcp.bytes_acked"),
		     received = growth(pair, "tcp.bytes_received");
	bool is_connecting = same_text(text_at(socket, "state"), "SYN-SENT");

	if (!pair.before || !pair.after) {
		if (!same_text(text_at(socket, "state"), "TIME-WAIT"))
			add(finder, CHANGED, "socket", pair, subject,
			    text_of("%s %s", value_at(socket, "state"),
				    pair.after ? "is new" : "is gone"));
	} else if (!same_text(text_at(pair.before, "state"), text_at(pair.after, "state"))) {
		add(finder, CHANGED, "socket", pair, subject, step_of(pair, "state"));
	} else if (number_at(socket, "dport").value && known_zero(acked) &&
		   (is_connecting || has_in_both(pair, "send_q"))) {
		add(finder, STILL, "socket", pair, subject,
		    text_of("bytes_acked +0, %s, %s", step_of(pair, "send_q"),
			    step_of(pair, number_at(socket, "tcp.probes").value ? "tcp.probes"
										: "retransmits")));
	} else if (number_at(socket, "dport").value && received.known &&
		   has_in_both(pair, "recv_q") && growth(pair, "recv_q").known &&
		   growth(pair, "recv_q").value == received.value) {
		add(finder, STILL, "socket", pair, subject,
		    text_of("nothing was read, %s", step_of(pair, "recv_q")));
	} else if (acked.value || received.value) {
		add(finder, MOVING, "socket", pair, subject,
		    text_of("bytes_acked +%" PRIu64 ", bytes_received +%" PRIu64, acked.value,
			    received.value));
	}
	if (growth(pair, "drops").value)
		add(finder, CHANGED, "socket", pair, subject, step_of(pair, "drops"));
}

struct differences differences_find(const cJSON *earlier, const cJSON *later, bool counts)
{
	struct pair documents = { earlier, later };
	struct finder finder = { .counts = counts };

	each_item(namespace,
		  item_at(later, "counters.namespaces")) if (number_at(namespace, "host").value)
		finder.host_netns = number_at(namespace, "netns").value;
	note_changes(&finder, "host", documents, "the host",
		     "summary.host summary.kernel summary.verdict");
	vec_each(change, &finder.found.of[CHANGED])
		change->object = NULL;
	pair_up(&finder, documents, "devices", device_key, judge_device);
	if (counts) {
		pair_up(&finder, documents, "sockets", socket_key, judge_socket);
		pair_up(&finder, documents, "counters.devices", device_key, judge_device_counters);
		pair_up(&finder, documents, "counters.namespaces", netns_key, judge_namespace);
	}
	return finder.found;
}
