// SPDX-License-Identifier: GPL-2.0-or-later
/* This host itself stops traffic that someone needs, between the socket and the NIC. */
#include "diagnose/cut_off.h"
#include "diagnose/quiet_blocks.h"
#include "diagnose/stops.h"
#include "diagnose/unevaluated.h"
#include "diagnose/way_out.h"

#define MAX_SERVICES_NAMED 3

/* The one that has waited longest comes first. */
static void add_waiting(struct context *context, struct finding *finding,
			const struct connection *connection)
{
	const struct connection **added = vec_push(context->scope, &finding->waiting);
	const struct connection *first = finding->waiting.items[0];

	*added = connection;
	if (first && connection->waiting_for > first->waiting_for) {
		*added = first;
		finding->waiting.items[0] = connection;
	}
}

/* Sets what the connections that wait say of its age, its owner and its reach. */
static void weigh_waiting(struct context *context, struct finding *finding, bool is_general)
{
	const struct connection *oldest = finding->waiting.items[0];
	const struct inet_socket *socket = oldest->socket;
	size_t to_other_peers = 0, in_other_namespaces = 0, established = 0, outgoing = 0,
	       count = finding->waiting.count;
	uint64_t shortest = UNBOUNDED;
	struct tally tally = EMPTY_TALLY;

	vec_each(entry, &finding->waiting) {
		to_other_peers += !same_address(&(*entry)->peer, &oldest->peer);
		in_other_namespaces += (*entry)->socket->net != socket->net;
		established += (*entry)->socket->state != SOCKET_SYN_SENT;
		outgoing += (*entry)->is_outgoing;
		shortest = min_u64(shortest, (*entry)->waiting_for);
	}
	finding->way = connections_of_netns(context->connections, socket->net);
	finding->far_end = oldest->far_end;
	finding->task =
		socket->holders.count ? socket->holders.items->process->threads.items : NULL;
	finding->episode = episode_of_age(context->host, exact_age(oldest->waiting_for));
	tally_add(&tally, finding->way, shortest);

	bool is_local = oldest->far_end && oldest->far_end->net == socket->net;
	/* A firewall that refuses one new connection, or bans one client, is doing its job. */
	bool may_be_meant = (!established && count == 1) || (!outgoing && !is_general);

	if (in_other_namespaces && established) {
		finding->stops = STOPS_SERVICE;
		finding->service =
			compose(context, "%zu connections of several pods or containers", count);
	} else if (tally.answered && established && to_other_peers && !may_be_meant) {
		finding->stops = STOPS_SERVICE;
		finding->service = compose(
			context, "%zu connections to several peers, while %zu others get through",
			count, tally.answered);
	} else if (is_local || may_be_meant ||
		   (tally.answered && !(is_general && oldest->unrouted_in))) {
		finding->stops = STOPS_PEERS;
	} else {
		finding->stops = STOPS_NETNS;
		finding->at.net = socket->net;
	}
}

static const char *format_services(struct context *context, const struct block *block)
{
	struct lines names = { 0 };

	vec_each(service, &block->services)
		lines_add(context->scope, &names, "%s%s port %u",
			  (*service)->kind == FORWARDED ? "forwarded " : "",
			  format_protocol((*service)->protocol).text, (*service)->port);
	if (!names.count)
		vec_each(listener, &block->listeners)
			lines_add(context->scope, &names, "%s port %u",
				  (*listener)->is_tcp ? "tcp" : "udp", (*listener)->sport);
	return lines_join(context->scope, &names, MAX_SERVICES_NAMED);
}

static void weigh_services(struct context *context, struct finding *finding,
			   const struct block *block)
{
	const struct path *path = block->path;
	const char *services = format_services(context, block);
	uint64_t quiet_for = elapsed(context->host->thresholds.stall, block->last_answer);

	vec_each(service, &block->services)
		for (size_t i = 0; i < (*service)->client_count; i++)
			if ((*service)->clients[i].connection)
				*vec_push(context->scope, &finding->sockets) =
					(*service)->clients[i].connection->socket;
	vec_each(listener, &block->listeners)
		*vec_push(context->scope, &finding->sockets) = *listener;
	if (block->services.count)
		cite(context, finding, FROM_STATE, "%s: a client last got through %s ago", services,
		     format_duration(block->last_answer).text);
	if (block->half_open)
		cite(context, finding, FROM_STATE, "%zu connection%s to it stay%s in SYN-RECV",
		     block->half_open, plural(block->half_open), block->half_open == 1 ? "s" : "");
	if (finding->waiting.count && finding->stops != STOPS_PEERS)
		return;
	finding->stops = STOPS_SERVICE;
	finding->service =
		compose(context, "%s %s",
			block->stops_only_new && block->services.count ? "new connections to"
								       : "the clients of",
			services);

	bool is_only_service_of_pod =
		path->query.net != context->state->devices->host_net && block->services.count == 1;

	if (is_only_service_of_pod ||
	    (path->query.start == TO_HERE && !block->stops_only_new &&
	     !netns_was_answered(context->connections, path->query.net, quiet_for) &&
	     stops_all_ports(context->flows, path))) {
		finding->stops = STOPS_NETNS;
		finding->at.net = path->query.net;
	}
}

/* What the configuration alone shows, with too little sign that anyone has tried. */
static struct answer on_unproven(struct context *context, const struct block *block,
				 bool is_suspect)
{
	const struct hop *stop = block->path->stop;
	const char *text =
		compose(context, "%s stops %s%s: %s", place_of(stop),
			block->services.count && block->stops_only_new ? "new connections to " : "",
			format_services(context, block), stop->evidence);

	if (is_suspect)
		return suspect(context, "%s; whether that is meant is not known", text);
	if (!block->services.count)
		list_unchecked(context, context->at, "ports that are shut",
			       compose(context,
				       "%s; whether anyone should get through is not known", text));
	else
		note(context, "%s", text);
	return ok("nobody is seen to need what it stops");
}

static struct answer report_block(struct context *context, const struct block *block)
{
	const struct hop *stop = block->path->stop;
	size_t count = block->waiting.count;
	struct finding *finding = report_stop(
		context, block->path,
		count ? compose(context, "%zu TCP connection%s", count, plural(count))
		: block->services.count || !block->client ? format_services(context, block)
							  : "traffic");

	vec_each(connection, &block->waiting)
		add_waiting(context, finding, *connection);
	if (count) {
		cite(context, finding, FROM_STATE, "%s waits for it",
		     format_connection(context->scope, finding->waiting.items[0]));
		weigh_waiting(context, finding, stops_other_peers(context->flows, block->path));
	}
	if (block->services.count || (!count && !block->client))
		weigh_services(context, finding, block);
	else if (same_text(stop->name, "forwarding") && finding->stops != STOPS_PEERS)
		finding->stops = STOPS_SERVICE,
		finding->service =
			"all traffic that this host forwards, for its pods and for others";
	if (block->client && block->client->connection)
		*vec_push(context->scope, &finding->sockets) = block->client->connection->socket;
	suggest_why(context, finding, &block->path->query);
	if (!same_text(stop->name, "tunnel") || !count)
		return fault(finding, CONFIDENCE_HIGH,
			     "the configuration stops a flow that is in use");
	leave_open(context, finding, "peer-silent",
		   "the counters are older than the silence, and the far end is down");
	return fault(finding, CONFIDENCE_MEDIUM,
		     "nothing that goes through the tunnel is answered");
}

/* Without conntrack, the firewall cannot have let it in as the answer to a datagram of its own. */
static bool has_served_datagrams(const struct block *block)
{
	vec_each(listener, &block->listeners)
		if (!(*listener)->is_tcp)
			return !is_tracked(block->path);
	return false;
}

static struct answer on_block(struct context *context, const struct block *block,
			      const struct blocks *blocks)
{
	const struct path *path = block->path;
	const struct service *service = block->services.count ? block->services.items[0] : NULL;
	bool is_quiet = !netns_was_answered(context->connections, path->query.net,
					    context->host->thresholds.recent);

	if (block->waiting.count ||
	    (block->client && !service && !same_text(path->stop->name, "address")))
		return report_block(context, block);
	/* A scanner leaves one half-open connection to a port, and clients go on making more. */
	if (!block->services.count && block->half_open)
		return block->half_open >= MAX_CLIENTS_FOLLOWED ? report_block(context, block)
								: on_unproven(context, block, true);
	if (!service && block->quiet) {
		struct answer answer = on_quiet_block(context, block, blocks);

		if (answer.finding || !block->listeners.count)
			return answer;
	}
	if (!service && !block->listeners.count)
		return block->shuts_out_a_client
			       ? not_checked(compose(context,
						     "the hop %s would stop a former client, and "
						     "whether that one still tries is not known",
						     path->stop->name))
			       : ok("the client that it stops has gone");
	if (!service && !path->stop->is_link_layer)
		return on_unproven(context, block,
				   has_served_datagrams(block) ||
					   (is_quiet && !blocks->has_open_listener &&
					    (!block->listeners.items[0]->is_tcp ||
					     snmp_counter(context->host->reader, path->query.net,
							  "TcpPassiveOpens")
						     .value)));
	/* A floating address that has moved to another host leaves its old connections behind. */
	if (service && same_text(path->stop->name, "address") &&
	    has_other_address(context, &path->query))
		return on_unproven(context, block,
				   !netns_was_answered(context->connections, path->query.net,
						       elapsed(context->host->thresholds.stall,
							       block->last_answer)));
	/* Port knocking lets one connection in, and shuts the port again. */
	if (service && block->stops_only_new && block->services.count == 1 &&
	    service->open + service->closed < 2)
		return on_unproven(context, block, true);
	return report_block(context, block);
}

/* TCP has seen its sends fail, at no hop that could be evaluated. */
static struct answer on_failing_sends(struct context *context, const struct connection_group *group,
				      const struct map *explained)
{
	struct finding *finding = NULL;

	vec_each(entry, &group->all) {
		if ((*entry)->distress != BLOCKED || map_get(explained, (uintptr_t)*entry))
			continue;
		finding = finding ? finding : report(context, "sends failing");
		add_waiting(context, finding, *entry);
	}
	if (!finding)
		return ok("no send fails but at a hop that is known");

	const struct connection *oldest = finding->waiting.items[0];
	const struct inet_socket *socket = oldest->socket;
	const struct tcp_details *tcp = socket->tcp;
	struct flow_query query = query_of_connection(context->flows, oldest);

	finding->summary = compose(context, "sends of %zu TCP connection%s failing on this host",
				   finding->waiting.count, plural(finding->waiting.count));
	finding->at.device = oldest->device;
	finding->key = compose(context, "%" PRIx64, socket->net);
	weigh_waiting(context, finding, true);
	cite(context, finding, FROM_STATE, "%s: %s", format_connection(context->scope, oldest),
	     socket->is_blocked_here
		     ? compose(context,
			       "%u bytes are unsent after %u attempts, though the peer's window is "
			       "open (%u)",
			       tcp->notsent, tcp->probes, tcp->snd_wnd)
		     : compose(context,
			       "%u timeouts in a row, and the last retransmission did not leave",
			       tcp->retransmits));
	finding->next_step = "look at the hops of this host that could not be evaluated";
	suggest_why(context, finding, &query);
	if (tcp->in_host_queues) {
		cite(context, finding, FROM_STATE,
		     "%u bytes of its packets are still held on this host", tcp->in_host_queues);
		finding->next_step =
			"find which qdisc, driver or NFQUEUE of this host holds its packets";
		suggest(context, finding, "netdev_times stuck");
	} else {
		cite_path(context, finding, path_of_connection(context->flows, oldest));
	}
	return fault(finding, CONFIDENCE_HIGH, "TCP itself saw its sends fail");
}

static void run(struct context *context)
{
	struct blocks blocks = blocks_find(context->flows);
	struct map explained = { 0 };

	JUDGE(context, at_object(NULL, 0, "the sockets"),
	      ok_if_read(&context->state->inet.table, "the sockets could not be listed"));
	judge_duplicate_addresses(context);
	judge_ports_without_bridge(context);
	vec_each(entry, &blocks.all) {
		const struct hop *stop = (*entry)->path->stop;

		vec_each(connection, &(*entry)->waiting)
			map_mark(context->scope, &explained, (uintptr_t)*connection);
		/* An address that has failed is judged by itself. */
		if (!same_text(stop->name, "address") || !stop->device ||
		    (*entry)->path->query.version == 4)
			JUDGE(context, at_object(stop->device, stop->net, stop->name),
			      on_block(context, *entry, &blocks));
	}
	vec_each(group, &context->connections->groups)
		if ((*group)->kind == BY_NETNS && (*group)->waiting)
			JUDGE(context,
			      at_object(NULL, (*group)->all.items[0]->socket->net, "failing sends"),
			      on_failing_sends(context, *group, &explained));
	judge_way_out(context);
	judge_new_xdp_programs(context);
	list_unevaluated(context, &blocks);
}

static const struct check blocked_here = { "blocked-here", LAYER_IP, .run = run };
CHECK(blocked_here);
