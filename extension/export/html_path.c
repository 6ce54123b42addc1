// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_path.h"

#include "analysis/waiting.h"
#include "diagnose/flows.h"
#include "export/template.h"
#include "report/device_tree.h"
#include "report/diagnosis.h"
#include "report/why.h"
#include "util/advice.h"

#define MAX_DEVICES_DRAWN 24

static const struct path *path_of_first_packet(struct request *request,
					       const struct finding *finding)
{
	const struct channel *channel = finding->at.channel;
	const struct stream_key *stream = channel ? channel->skbs.first_stream : NULL;

	if (!stream || !stream->flow.has_ports)
		return NULL;

	const struct flow *flow = &stream->flow;
	struct conntrack_entry entry = {
		.net = finding->at.device->net,
		.original = { { .version = flow->version },
			      { .version = flow->version },
			      flow->source_port,
			      flow->destination_port,
			      .protocol = flow->protocol },
	};

	memcpy(entry.original.src.bytes, flow->source, sizeof(flow->source));
	memcpy(entry.original.dst.bytes, flow->destination, sizeof(flow->destination));

	const struct path *path =
		why_follow(request, query_of_entry(request->diagnosis->flows, &entry));

	/* The packet did get this far, whatever is supposed of a flow that has no socket. */
	return path->stop && path->stop->device == finding->at.device ? path : NULL;
}

/* The connection that has waited longest, of those that can only be this finding's victims. */
static const struct path *path_of_victim(struct request *request, const struct finding *finding)
{
	const struct net_device *device = finding->at.device;
	const bool stops_all =
		request->diagnosis->findings.count == 1 && finding->impact.reach == REACH_HOST;
	struct flows *flows = request->diagnosis->flows;
	const struct connection *longest = NULL;

	vec_each(connection, &flows->connections->all)
		if (connection->distress &&
		    (device ? connection->uplink == device || connection->device == device
			    : stops_all) &&
		    (!longest || connection->waiting_for > longest->waiting_for))
			longest = connection;

	const struct path *path =
		longest ? why_follow(request, query_of_connection(flows, longest)) : NULL;

	return path && path->stop && (stops_all || path->stop->device == device) ? path : NULL;
}

static const struct path *path_to_socket(struct request *request, const struct inet_socket *socket)
{
	struct flows *flows = request->diagnosis->flows;
	struct flow_query query = query_of_listener(
		socket, address_is_any(&socket->src) ? 4 : address_unmapped(socket->src).version);

	vec_each(connection, &flows->connections->all)
		if (connection->socket == socket)
			query = query_of_connection(flows, connection);

	const struct path *path = why_follow(request, query);

	return path->stop && text_in_list(path->stop->name, "socket task") ? path : NULL;
}

const struct path *html_stuck_path(struct request *request)
{
	const struct diagnosis *diagnosis = request_diagnosis(request);
	const struct finding *finding =
		diagnosis->findings.count ? diagnosis->findings.items[0] : NULL;

	/* A path is as things stood at the dump. */
	if (!finding || finding->episode.ending != ONGOING)
		return NULL;
	if (finding->waiting.count)
		return why_follow(request,
				  query_of_connection(diagnosis->flows, finding->waiting.items[0]));
	if (finding->query)
		return why_follow(request, *finding->query);
	if (finding->sockets.count)
		return path_to_socket(request, finding->sockets.items[0]);

	const struct path *path = path_of_first_packet(request, finding);

	return path ? path : path_of_victim(request, finding);
}

static const char *format_hop(struct scope *scope, const struct hop *hop)
{
	return hop->device ? scope_printf(scope, "%s on %s", hop->name, hop->device->name)
			   : hop->name;
}

void html_path(const struct page *page, const struct path *path)
{
	struct out *out = page->out;
	const char *way = NULL;

	page_section(page, "path", "Path");
	put_part(out, "path", { "title", why_title(page->request, path) });
	vec_each(hop, &path->hops) {
		if (hop->way != way)
			put_part(out, "way", { "way", hop->way });
		way = hop->way;
		put_part(out, "hop", { "state", hop_state_name(hop->state) }, { "name", hop->name },
			 { "place", hop->device ? hop->device->name : "" },
			 { "evidence", advice_for(out, hop->evidence) });
		if (!path->stop && path->leaves_by && path->query.is_waiting &&
		    same_text(way, "out") && (hop == vec_last(&path->hops) || hop[1].way != way))
			put_part(out, "hop",
				 { "state", path->first_unknown ? "unknown" : "stopped" },
				 { "name", "no answer" }, { "place", "beyond this host" });
	}

	const struct hop *hop = path->stop ? path->stop : path->first_unknown;

	put_part(out, "path-end", { "tone", path->stop || !hop ? "fault" : "unknown" },
		 { "result", path->stop ? scope_printf(out->scope,
						       "Stops at %s:", format_hop(out->scope, hop))
			     : hop	? scope_printf(out->scope,
						       "No hop is seen to stop it, but %s is undecided:",
						       format_hop(out->scope, hop))
					: "Passes" },
		 { "text", advice_for(out, hop ? hop->evidence : why_passing(out->scope, path)) });
}

void html_hops(const struct page *page, const struct path *path)
{
	struct html_table table = { page, "way|hop|result|evidence", 0 };

	put_part(page->out, "subheading", { "text", "The path, hop by hop" });
	vec_each(hop, &path->hops)
		table_row(&table,
			  hop->state == HOP_STOPPED   ? "bad"
			  : hop->state == HOP_UNKNOWN ? "doubt"
						      : "",
			  hop->way, hop->name, hop_state_name(hop->state), hop->evidence);
	table_end(&table, "routes.txt");
}

static const struct finding *finding_on(const struct findings *findings,
					const struct net_device *device)
{
	vec_each(finding, findings)
		if ((*finding)->at.device == device)
			return *finding;
	return NULL;
}

static bool is_above(const struct net_device *device, const struct net_device *other)
{
	vec_each(lower, &device->lowers)
		if (*lower == other)
			return true;
	return false;
}

static void put_device(const struct page *page, const struct device_row *row)
{
	const struct diagnosis *diagnosis = request_diagnosis(page->request);
	const char *name = row->device->name;
	const struct finding *fault = finding_on(&diagnosis->findings, row->device);
	const struct finding *finding =
		fault ? fault : finding_on(&diagnosis->suspects, row->device);

	put_part(page->out, "device",
		 { "tone", fault     ? "bad"
			   : finding ? "doubt"
				     : "" },
		 { "name", name }, { "details", row->details },
		 { "finding", finding ? finding->summary : "" });
}

/* A device, with what is stacked on it above it and its ports below it. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the few devices that were chosen
static void put_stack(const struct page *page, const struct device_rows *rows,
		      const struct device_row *row)
{
	put_plain_part(page->out, "stack");
	for (int above = 1; above >= 0; above--) {
		put_plain_part(page->out, "tier");
		vec_each(other, rows)
			if (other->parent && other->parent == row->device &&
			    is_above(other->device, row->device) == above)
				put_stack(page, rows, other);
		put_plain_part(page->out, "div-end");
		if (above)
			put_device(page, row);
	}
	put_plain_part(page->out, "div-end");
}

void html_devices(const struct page *page)
{
	struct request *request = page->request;

	links_read(request->snapshot);
	routes_read(request->snapshot);

	struct device_rows rows = device_rows(request, request->diagnosis, MAX_DEVICES_DRAWN);

	page_section(page, "devices", "Devices");
	put_plain_part(page->out, "stacks");
	vec_each(row, &rows)
		if (!row->parent)
			put_stack(page, &rows, row);
	put_plain_part(page->out, "div-end");
	vec_each(fold, &rows.folds)
		page_note(page,
			  scope_printf(request->scope, "Not drawn: %s.", *fold + strlen("and ")));
}
