// SPDX-License-Identifier: GPL-2.0-or-later
/* The `why` view: a flow's way out and back, hop by hop. */
#include "report/why.h"

#include "diagnose/diagnose.h"
#include "diagnose/holds_up.h"
#include "report/diagnosis.h"
#include "report/views.h"
#include "report/why_flows.h"
#include "path/follow.h"

#define MAX_FLOWS_SHOWN 3
#define MAX_FLOWS_FOLLOWED 256
#define TITLE_COLUMN 10
#define EVIDENCE_COLUMN 26

struct followed {
	const struct asked_flow *asked;
	const struct path *path;
};

const char *hop_state_name(enum hop_state state)
{
	static const char *const names[] = { "passed", "stopped", "unknown" };

	return names[state];
}

static const char *format_end(struct scope *scope, const struct ip_address *address, uint16_t port,
			      const char *unknown)
{
	if (address->version)
		return scope_printf(scope, "%s", format_endpoint(address, port).text);
	return port ? scope_printf(scope, "port %u", port) : unknown;
}

static const struct process *process_of(const struct flow_query *query)
{
	return query->socket && query->socket->holders.count ? query->socket->holders.items->process
							     : NULL;
}

/* As its first packet has it. */
static struct tuple first_tuple(const struct flow_query *query)
{
	return query->start == TO_HERE ? tuple_reversed(query->tuple) : query->tuple;
}

static const char *format_title(struct request *request, struct followed flow)
{
	struct scope *scope = request->scope;
	const struct flow_query *query = &flow.path->query;
	const struct process *process = process_of(query);
	struct tuple tuple = first_tuple(query);
	const char *text = scope_printf(scope, "%s %s > %s", format_protocol(tuple.protocol).text,
					format_end(scope, &tuple.src, tuple.sport, "any client"),
					format_end(scope, &tuple.dst, tuple.dport, "?"));

	if (!tuple.src.version && !tuple.dst.version)
		text = scope_printf(scope, "%s, IPv%u", text, query->version);
	if (process)
		text = scope_printf(scope, "%s of %d:%s", text, process->pid, process->comm);
	if (query->net != request->devices->host_net)
		text = scope_printf(scope, "%s in netns %s", text,
				    format_number(netns_inode(request->devices, query->net)).text);
	if (flow.asked->alike)
		text = scope_printf(scope, "%s, and %zu more like it", text, flow.asked->alike);
	if (same_text(flow.asked->kind, "tracked"))
		text = scope_printf(scope, "%s; conntrack knows of it", text);
	return query->is_new ? scope_printf(scope, "%s; followed as a new flow", text) : text;
}

const char *why_title(struct request *request, const struct path *path)
{
	return format_title(request, (struct followed){ &(struct asked_flow){ .alike = 0 }, path });
}

const char *why_passing(struct scope *scope, const struct path *path)
{
	if (!path->leaves_by)
		return "every hop, and stays on this machine";
	return scope_printf(
		scope,
		path->query.is_waiting
			? "every hop of this host; it gets no answer, so it is lost beyond %s"
			: "every hop of this host; what lies beyond %s is not in the dump",
		path->leaves_by->name);
}

static void put_result(struct out *out, const struct path *path)
{
	const struct hop *hop = path->stop ? path->stop : path->first_unknown;

	if (hop)
		out_wrapped(out, path->stop ? "STOPS AT" : "UNKNOWN", TITLE_COLUMN,
			    scope_printf(out->scope, "%s%s, on the way %s: %s",
					 path->stop ? ""
						    : "no hop is seen to stop it, but one could "
						      "not be decided: ",
					 hop->name, hop->way, hop->evidence));
	else
		out_wrapped(out, "PASSES", TITLE_COLUMN, why_passing(out->scope, path));
}

static void put_flow(struct request *request, struct followed flow)
{
	struct out *out = request->out;
	const struct hop *before = NULL;

	out_wrapped(out, "FLOW", TITLE_COLUMN, format_title(request, flow));
	put_result(out, flow.path);
	vec_each(hop, &flow.path->hops) {
		bool turns = !before || hop->way != before->way;

		if (before && hop->net != before->net)
			out_printf(
				out, "      -- %s\n",
				hop->net == request->devices->host_net
					? "the host"
					: scope_printf(out->scope, "netns %s",
						       format_number(netns_inode(request->devices,
										 hop->net))
							       .text));
		out_wrapped(out,
			    scope_printf(out->scope, "%-5s %-11s %s", turns ? hop->way : "",
					 hop->name,
					 hop->state == HOP_STOPPED ? "STOPPED"
								   : hop_state_name(hop->state)),
			    EVIDENCE_COLUMN, hop->evidence);
		before = hop;
	}
}

static void json_ip(struct json *json, const char *key, const struct ip_address *address)
{
	json_string(json, key, address->version ? format_address(address).text : NULL);
}

static void json_flow(struct request *request, struct followed flow)
{
	const struct path *path = flow.path;
	const struct process *process = process_of(&path->query);
	struct tuple tuple = first_tuple(&path->query);
	struct json *json = request->json;

	json_object(json, NULL);
	json_string(json, "kind", flow.asked->kind);
	json_string(json, "protocol", format_protocol(tuple.protocol).text);
	json_ip(json, "src", &tuple.src);
	json_maybe(json, "sport", (struct maybe){ tuple.sport, tuple.sport });
	json_ip(json, "dst", &tuple.dst);
	json_maybe(json, "dport", (struct maybe){ tuple.dport, tuple.dport });
	json_maybe(json, "netns", netns_inode(request->devices, path->query.net));
	json_index(json, "pid", process ? process->pid : NO_INDEX);
	json_string(json, "comm", process ? process->comm : NULL);
	json_uint(json, "alike", flow.asked->alike);
	json_string(json, "result",
		    hop_state_name(path->stop		 ? HOP_STOPPED
				   : path->first_unknown ? HOP_UNKNOWN
							 : HOP_PASSED));
	json_string(json, "stops_at", path->stop ? path->stop->name : NULL);
	json_string(json, "leaves_by", path->leaves_by ? path->leaves_by->name : NULL);
	json_array(json, "hops");
	vec_each(hop, &path->hops) {
		json_object(json, NULL);
		json_string(json, "hop", hop->name);
		json_string(json, "way", hop->way);
		json_string(json, "state", hop_state_name(hop->state));
		json_maybe(json, "netns", netns_inode(request->devices, hop->net));
		json_string(json, "dev", hop->device ? hop->device->name : NULL);
		json_string(json, "evidence", hop->evidence);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static bool wants_any(const void *context, const struct net_device *device)
{
	(void)context, (void)device;
	return true;
}

static int stopped_first(const void *a, const void *b)
{
	const struct followed *first = a, *second = b;
	int order = compare_u64(!first->path->stop, !second->path->stop);

	return order ? order : compare_u64((uintptr_t)first->asked, (uintptr_t)second->asked);
}

static struct paths open_paths(struct request *request)
{
	/* A pod's flow uses the host's NIC, so no selector narrows this diagnosis. */
	const struct diagnosis *diagnosis =
		diagnose(request_host(request), (struct selection){ .wants = wants_any }, false);

	return (struct paths){ request->snapshot, SIZE_MAX, true, device_holds_up,
			       .context = diagnosis };
}

const struct path *why_follow(struct request *request, struct flow_query query)
{
	struct paths paths = open_paths(request);

	return path_follow(&paths, query);
}

void view_why(struct request *request)
{
	struct paths paths = open_paths(request);
	const struct diagnosis *diagnosis = paths.context;
	struct asked_flows asked = flows_asked_for(request, diagnosis->flows);
	VEC(struct followed) followed = { 0 };

	for (size_t i = 0;
	     i < asked.count && i < MAX_FLOWS_FOLLOWED && !target_cancelled(request->target); i++)
		*vec_push(request->scope, &followed) =
			(struct followed){ &asked.items[i],
					   path_follow(&paths, asked.items[i].query) };
	vec_sort(&followed, stopped_first);
	if (asked.count > MAX_FLOWS_FOLLOWED)
		warn(request->target->warnings,
		     "%zu flows match, and only the first %d were followed; give an address or a "
		     "port",
		     asked.count, MAX_FLOWS_FOLLOWED);
	open_array(request_writer(request), "flows");
	for (size_t i = 0; i < followed.count; i++) {
		if (request->json) {
			json_flow(request, followed.items[i]);
		} else if (i < MAX_FLOWS_SHOWN || request->settings.all) {
			out_text(request->out, i ? "\n" : "");
			put_flow(request, followed.items[i]);
		} else {
			out_printf(request->out, "\nand %zu more flows, which `all` shows\n",
				   followed.count - i);
			break;
		}
	}
	close_array(request_writer(request));
}
