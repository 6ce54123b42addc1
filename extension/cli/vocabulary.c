// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/vocabulary.h"

#include <netinet/in.h>
#include <strings.h>

#include "cli/case.h"
#include "cli/values.h"
#include "cli/wall_clock.h"
#include "export/export.h"
#include "report/views.h"

#define TAKES_TRACE (TAKES_DEV | TAKES_CPU | TAKES_QUEUE | TAKES_PID | TAKES_WINDOW | TAKES_BUFFER)
#define TAKES_PACKETS (TAKES_TRACE | TAKES_FLOW | TAKES_LOOSE)
#define TAKES_CHART (TAKES_PACKETS | TAKES_SLOWER)

// clang-format off
const struct view all_views[] = {
	{ "rx", view_rx, TAKES_CHART | TAKES_STYLE | TAKES_SKB,
	  "timechart of each receive run: interrupt, softirq, driver, application" },
	{ "tx", view_tx, TAKES_CHART | TAKES_STYLE | TAKES_SKB,
	  "a row for each sent packet, then the packets that never finished" },
	{ "summary", view_summary, TAKES_DEV | TAKES_BUFFER | TAKES_THRESHOLDS,
	  "the first look: host, verdict, devices, routes, limits and the log" },
	{ "diagnose", view_diagnose,
	  TAKES_DEV | TAKES_QUEUE | TAKES_PID | TAKES_FLOW | TAKES_BUFFER | TAKES_THRESHOLDS |
		  TAKES_EXPLAIN | TAKES_SOCKET,
	  "the verdict on where progress stopped, then its evidence" },
	{ "why", view_why, TAKES_UID | TAKES_DEV | TAKES_FLOW | TAKES_PID | TAKES_SOCKET | TAKES_ALL,
	  "follow the flows of ADDR, ADDR:PORT, port=, pid= or comm= through the host, hop by hop" },
	{ "timeline", view_timeline, TAKES_DEV | TAKES_BUFFER | TAKES_THRESHOLDS | TAKES_ALL,
	  "stalls, link changes, resets and the network's log lines in one order" },
	{ "state", view_state, TAKES_DEV | TAKES_CPU | TAKES_QUEUE | TAKES_ALL,
	  "devices, queues, qdiscs, NAPIs, interrupts and softirqs at the dump" },
	{ "sockets", view_sockets, TAKES_DEV | TAKES_FLOW | TAKES_PID | TAKES_SOCKET | TAKES_ALL,
	  "TCP and UDP sockets as ss has them, troubled ones first" },
	{ "routes", view_routes, TAKES_DEV | TAKES_ALL,
	  "the rules, all routing tables and the neighbours, as ip has them" },
	{ "counters", view_counters, TAKES_DEV | TAKES_ALL,
	  "the counters of nstat, and each device's as `ip -s link` has them" },
	{ "rings", view_rings, TAKES_DEV | TAKES_QUEUE | TAKES_ALL,
	  "each driver's rings, with the descriptors around the consumer" },
	{ "stuck", view_stuck, TAKES_WAITING | TAKES_ALL,
	  "the packets that were waiting at the dump, by place, flow and process" },
	{ "drops", view_drops, TAKES_PACKETS, "drops by reason, symbol and device" },
	{ "stats", view_stats, TAKES_CHART | TAKES_BY | TAKES_ALL,
	  "per device and stage: percentiles, a histogram and the slowest packets" },
	{ "export", view_export, TAKES_CHART | TAKES_THRESHOLDS | TAKES_OUT | TAKES_WAITING,
	  "write out=FILE: .html for people, .pcapng for Wireshark, .dat for trace-cmd, .json for "
	  "Perfetto" },
	{ "case", view_case, TAKES_BUFFER | TAKES_THRESHOLDS | TAKES_OUT | TAKES_PAYLOAD,
	  "write all that a ticket needs into the folder out=" },
	{ "info", view_info, TAKES_BUFFER,
	  "every trace buffer: clock, events, filters, coverage and damage" },
	{ "events", view_events, TAKES_TRACE | TAKES_FLOW | TAKES_SKB | TAKES_PAYLOAD,
	  "the decoded records in time order, one a line" },
	{ "arm", view_arm, TAKES_DEV | TAKES_ADDRESSES,
	  "a shell script that sets up recording on this dump's kernel" },
	{ "version", view_version, 0, "this version, and the crash it was built for" },
	{ NULL, NULL, 0, NULL },
};
// clang-format on

/* Defines the parser of one option, which sees `scope`, `options`, `settings` and `value`. */
#define PARSER(name, expression)                                                                   \
	static const char *name(struct scope *scope, struct options *options, const char *value)   \
	{                                                                                          \
		struct settings *settings = &options->settings;                                    \
		(void)scope, (void)settings, (void)value;                                          \
		return expression;                                                                 \
	}

static const char *set_flag(bool *flag)
{
	*flag = true;
	return NULL;
}

static const char *set_text(const char **text, const char *value)
{
	*text = value;
	return NULL;
}

/* Both together are the same as neither. */
static const char *set_protocol(struct filter *filter, uint8_t protocol)
{
	filter->protocol = filter->protocol && filter->protocol != protocol ? 0 : protocol;
	return NULL;
}

static const char *set_time(const char **text, const char *value)
{
	struct wall_time wall;
	uint64_t time;

	*text = value;
	return parse_point(value, true, &time) && parse_point(value, false, &time) &&
			       !parse_wall_time(value, &wall)
		       ? "a time of the trace in seconds, such as 905.18, or of the day in UTC, "
			 "such as 04:50:50 or 2026-03-01T04:50:50Z"
		       : NULL;
}

static const char *set_style(struct settings *settings, const char *value)
{
	settings->perf_style = strcasecmp(value, "perf") == 0;
	return settings->perf_style || strcasecmp(value, "default") == 0 ? NULL : "perf or default";
}

static const char *set_grouping(enum grouping *by, const char *value)
{
	*by = strcasecmp(value, "queue") == 0 ? BY_QUEUE
	      : strcasecmp(value, "cpu") == 0 ? BY_CPU
					      : BY_DEVICE;
	return *by != BY_DEVICE || strcasecmp(value, "dev") == 0 ? NULL : "queue, cpu or dev";
}

static const char *set_threshold(uint64_t *threshold, const char *value, uint64_t most)
{
	struct maybe number = UNKNOWN;
	const char *expected =
		most ? parse_number(value, most, &number) : parse_duration(value, &number);

	*threshold = number.value;
	return expected ? expected : number.value ? NULL : "more than 0";
}

PARSER(set_dev, parse_devices(scope, value, &options->device_lists))
PARSER(set_netns, parse_netns(value, &settings->filter.netns, &options->wants_host))
PARSER(set_skb, parse_address(value, &settings->filter.skb))
PARSER(set_cpu, parse_cpus(scope, value, &settings->filter))
PARSER(set_pid, parse_pid(value, &settings->filter.pid))
PARSER(set_queue, parse_queue(value, &settings->filter.queue))
PARSER(set_since, set_time(&options->since, value))
PARSER(set_until, set_time(&options->until, value))
PARSER(set_last, parse_duration(value, &options->last))
PARSER(set_slower, parse_duration(value, &settings->filter.slower))
PARSER(set_source, parse_endpoint(value, &settings->filter.source))
PARSER(set_destination, parse_endpoint(value, &settings->filter.destination))
PARSER(set_port, parse_number(value, UINT16_MAX, &settings->filter.port))
/* The kernel keeps the first 15 bytes of a name. */
PARSER(set_comm, set_text(&settings->filter.comm, text_escape(scope, value, 15)))
PARSER(set_uid, parse_number(value, UINT32_MAX, &settings->uid))
PARSER(set_tcp, set_protocol(&settings->filter, IPPROTO_TCP))
PARSER(set_udp, set_protocol(&settings->filter, IPPROTO_UDP))
PARSER(set_instance, set_text(&settings->instance, text_escape(scope, value, strlen(value))))
PARSER(set_snapshot, set_flag(&settings->snapshot))
PARSER(set_loose, set_flag(&settings->loose))
PARSER(set_chart_style, set_style(settings, value))
PARSER(set_debug, set_flag(&settings->debug))
PARSER(set_by, set_grouping(&settings->by, value))
PARSER(set_stall, set_threshold(&settings->thresholds.stall, value, 0))
PARSER(set_storm, set_threshold(&settings->thresholds.storm, value, NS_PER_SEC))
PARSER(set_loss, set_threshold(&settings->thresholds.loss, value, 100))
PARSER(set_recent, set_threshold(&settings->thresholds.recent, value, 0))
PARSER(set_explain, set_flag(&settings->explain))
PARSER(set_all, set_flag(&settings->all))
PARSER(set_out, set_text(&settings->out_path, value))
PARSER(set_payload, set_flag(&settings->payload))
PARSER(set_mask, set_flag(&options->wants_mask))
PARSER(set_key, set_text(&options->key_path, value))
PARSER(set_addresses, set_flag(&settings->addresses))
PARSER(set_json, set_flag(&settings->json))

// clang-format off
const struct option all_options[] = {
	{ "dev", "NAME[,NAME]", TAKES_DEV, set_dev,
	  "a name or a glob; the devices below it count too" },
	{ "netns", "INODE|host", TAKES_DEV, set_netns,
	  "the devices of one network namespace, and those below them" },
	{ "cpu", "LIST", TAKES_CPU, set_cpu, "such as 0,2-5" },
	{ "pid", "N", TAKES_PID, set_pid, "the task that sent or read the packet, or has the socket open" },
	{ "skb", "ADDR", TAKES_SKB, set_skb, "only the packets that had this sk_buff address" },
	{ "queue", "N", TAKES_QUEUE, set_queue, "the transmit queue" },
	{ "since", "T", TAKES_WINDOW, set_since,
	  "from this time: seconds of the trace, or UTC as 04:50:50 or 2026-03-01T04:50:50Z" },
	{ "until", "T", TAKES_WINDOW, set_until, "up to this time" },
	{ "last", "D", TAKES_WINDOW, set_last,
	  "the last D before the final event; durations are 500us, 2ms, 1.5s" },
	{ "slower", "D", TAKES_SLOWER, set_slower, "only runs or packets with a stage longer than D" },
	{ "src", "ADDR[:PORT]", TAKES_FLOW, set_source,
	  "a socket's own address, or a packet's source; ADDR may be a prefix (a trace needs the recorder's address probes)" },
	{ "dst", "ADDR[:PORT]", TAKES_FLOW, set_destination, "the same, for the peer or the destination" },
	{ "port", "N", TAKES_FLOW, set_port, "the same, for the source or destination port" },
	{ "comm", "NAME", TAKES_SOCKET, set_comm, "the sockets of the programs with this name" },
	{ "tcp", NULL, TAKES_SOCKET, set_tcp, "only TCP sockets and flows" },
	{ "udp", NULL, TAKES_SOCKET, set_udp, "only UDP sockets and flows" },
	{ "uid", "N", TAKES_UID, set_uid, "with why, the user who sends a flow that has no socket" },
	{ "instance", "NAME", TAKES_BUFFER, set_instance,
	  "the trace instance to read (the top one is \"global\"); by default, the one that holds "
	  "network events" },
	{ "snapshot", NULL, TAKES_BUFFER, set_snapshot, "read the snapshot buffer" },
	{ "loose", NULL, TAKES_LOOSE, set_loose,
	  "pair events even while some CPU's are missing; pairs may then be wrong" },
	{ "style", "perf", TAKES_STYLE, set_chart_style,
	  "the charts in the layout of `perf script netdev-times`" },
	{ "debug", NULL, TAKES_STYLE, set_debug, "with style=perf, its count of unmatched packets" },
	{ "by", "queue|cpu", TAKES_BY, set_by, "with stats, split each device by queue or by CPU" },
	{ "stall", "D", TAKES_THRESHOLDS, set_stall,
	  "how long without progress is a stall (default 1s)" },
	{ "storm", "N", TAKES_THRESHOLDS, set_storm,
	  "how many fruitless interrupts a second are a storm (default 1000)" },
	{ "loss", "PERCENT", TAKES_THRESHOLDS, set_loss,
	  "what share of a device's packets lost to overload is a fault (default 5)" },
	{ "recent", "D", TAKES_THRESHOLDS, set_recent,
	  "how long before the dump a stall that is over still counts (default 1h)" },
	{ "explain", NULL, TAKES_EXPLAIN, set_explain,
	  "with diagnose, each check's answer and the values it rests on" },
	{ "all", NULL, TAKES_ALL, set_all, "show everything that the text would fold" },
	{ "out", "FILE", TAKES_OUT, set_out, "the file that export writes, or the folder for case" },
	{ "payload", NULL, TAKES_PAYLOAD, set_payload,
	  "with stuck, events, case, .pcapng and .dat, the customer's data too, and not only headers" },
	{ "mask", NULL, TAKES_MASK, set_mask,
	  "replace addresses, and the names of hosts, programs, mounts and firewall chains" },
	{ "key", "FILE", TAKES_MASK, set_key,
	  "mask with this key, made if it is missing; by default, the name in out= with .key added" },
	{ "addresses", NULL, TAKES_ADDRESSES, set_addresses,
	  "with arm, record IP addresses and ports too" },
	{ "json", NULL, TAKES_JSON, set_json, "one JSON document instead of text" },
	{ NULL, NULL, 0, NULL, NULL },
};
// clang-format on
