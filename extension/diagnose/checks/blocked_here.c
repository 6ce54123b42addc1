// SPDX-License-Identifier: GPL-2.0-or-later
/* This host itself stops traffic that someone needs, between the socket and the NIC. */
#include "diagnose/blocks.h"
#include "diagnose/cut_off.h"

#define MAX_SERVICES_NAMED 3

static const struct hop_text {
	const char *hop, *place, *next_step;
} hop_texts[] = {
	{ "address", "a missing or unusable address",
	  "find what removed the address: a lease or lifetime that ran out, or a change of the "
	  "configuration" },
	{ "rule", "a routing rule",
	  "find who added that rule; VPN clients add such rules as a kill switch" },
	{ "route", "the routing table", "find what removed or replaced the route" },
	{ "forwarding", "forwarding being off",
	  "switch forwarding on again, and find what cleared it, such as a reload of sysctl.conf" },
	{ "netfilter", "the firewall", "compare the ruleset with the last one that worked" },
	{ "xfrm", "IPsec",
	  "look at the log of the IKE daemon, or remove the policy that it left behind" },
	{ "rp_filter", "rp_filter",
	  "make the route back use the device by which the packets come, or set rp_filter to 2" },
	{ "tc", "a tc filter", "find who attached that filter" },
	{ "qdisc", "a qdisc", "find who set that qdisc up" },
	{ "xdp", "an XDP program", "detach the program, and take it to its owner" },
	{ "bridge", "a bridge",
	  "find what changed the bridge's ports: STP, or a change of the configuration" },
	{ "tunnel", "a tunnel",
	  "check the tunnel's settings at both ends, and the sender's checksum offload" },
	{ "conntrack", "a stale conntrack entry",
	  "delete the entry with conntrack -D, or have the client take a new source port" },
};

static const struct hop_text *text_of(const struct hop *hop)
{
	const struct hop_text *text = hop_texts;

	while (text + 1 < hop_texts + COUNT_OF(hop_texts) && !same_text(text->hop, hop->name))
		text++;
	return text;
}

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

static size_t answered_in(struct context *context, uint64_t net, uint64_t span)
{
	struct tally tally = EMPTY_TALLY;

	tally_add(&tally, connections_of_netns(context->connections, net), span);
	return tally.answered;
}

static bool has_other_address(const struct context *context, const struct flow_query *query)
{
	vec_each(device, &context->host->devices)
		vec_each(own, &device->state->link.addresses)
			if (device->state->net == query->net && device->is_on_wire &&
			    own->ip.version == query->version && address_is_usable(own) &&
			    !address_is_link_local(&own->ip))
				return true;
	return false;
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

	if (is_only_service_of_pod || (path->query.start == TO_HERE && !block->stops_only_new &&
				       !answered_in(context, path->query.net, quiet_for) &&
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
		compose(context, "%s stops %s%s: %s", text_of(stop)->place,
			block->services.count && block->stops_only_new ? "new connections to " : "",
			format_services(context, block), stop->evidence);

	if (is_suspect)
		return suspect(context, "%s; whether that is meant is not known", text);
	if (block->services.count)
		note(context, "%s", text);
	return ok("nobody is seen to need what it stops");
}

static struct answer report_block(struct context *context, const struct block *block)
{
	const struct hop *stop = block->path->stop;
	const struct hop_text *text = text_of(stop);
	size_t count = block->waiting.count;
	struct finding *finding =
		report(context, "%s stopped by %s",
		       count ? compose(context, "%zu TCP connection%s", count, plural(count))
		       : block->services.count || !block->client ? format_services(context, block)
								 : "traffic",
		       text->place);
	const struct tuple *tuple = &block->path->query.tuple;

	finding->hop = stop->name;
	finding->query = &block->path->query;
	finding->key = compose(context, "%p", (const void *)block);
	finding->next_step = text->next_step;
	finding->stops = STOPS_PEERS;
	finding->peer =
		block->path->query.start == THROUGH_HERE && !same_text(stop->name, "conntrack")
			? tuple->src
			: tuple->dst;
	if (stop->is_link_layer) {
		finding->layer = LAYER_FILTER;
		finding->explains_from = LAYER_NEIGHBOUR;
	}
	cite(context, finding, FROM_STATE, "%s: %s", stop->name, stop->evidence);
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

static struct answer on_block(struct context *context, const struct block *block,
			      const struct blocks *blocks)
{
	const struct path *path = block->path;
	const struct service *service = block->services.count ? block->services.items[0] : NULL;
	bool is_quiet = !answered_in(context, path->query.net, context->host->thresholds.recent);

	if (block->waiting.count ||
	    (block->client && !service && !same_text(path->stop->name, "address")))
		return report_block(context, block);
	if (!service && !block->listeners.count)
		return ok("the client that it stops has gone");
	if (!service && !path->stop->is_link_layer)
		return on_unproven(context, block,
				   is_quiet && !blocks->has_open_listener &&
					   (!block->listeners.items[0]->is_tcp ||
					    snmp_counter(context->host->reader, path->query.net,
							 "TcpPassiveOpens")
						    .value));
	/* A floating address that has moved to another host leaves its old connections behind. */
	if (service && same_text(path->stop->name, "address") &&
	    has_other_address(context, &path->query))
		return on_unproven(
			context, block,
			!answered_in(context, path->query.net,
				     elapsed(context->host->thresholds.stall, block->last_answer)));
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

static void list_unchecked(struct context *context, struct location at, const char *topic,
			   const char *why)
{
	JUDGE(context, at, not_checked(why));
	vec_each(entry, &context->diagnosis->unchecked)
		if (entry->why == why)
			entry->topic = topic;
}

/* With the types loaded there would be an answer, so on a host gone silent a `clear` says too much.
 */
static bool hides_a_silence(struct context *context, const struct hop *hop)
{
	const struct connection_group *group = connections_of_netns(context->connections, hop->net);

	return same_text(hop->name, "netfilter") && strstr(hop->evidence, "mod -s") && group &&
	       group->all.count &&
	       !answered_in(context, hop->net, shortest_wait(context->host));
}

static void list_unevaluated(struct context *context, const struct blocks *blocks)
{
	static const char *const programs[][2] = {
		[HOOK_NETFILTER] = { "the firewall",
				     "the firewall's rules cannot be read on this kernel" },
		[HOOK_TC] = { "tc", "tc's classifiers and programs are not evaluated" },
		[HOOK_XDP] = { "XDP", "XDP programs are not evaluated" },
		[HOOK_OVS] = { "Open vSwitch", "Open vSwitch's flows are not evaluated" },
	};

	vec_each(hook, &context->state->hooks.all)
		list_unchecked(context, at_object(hook->device, hook->net, programs[hook->kind][0]),
			       programs[hook->kind][0], programs[hook->kind][1]);
	vec_each(entry, &blocks->unknown) {
		const struct hop *hop = *entry;

		if (hides_a_silence(context, hop))
			JUDGE(context, at_object(hop->device, hop->net, hop->name),
			      suspect(context,
				      "no connection has been answered of late, and the firewall "
				      "was not read: %s",
				      hop->evidence));
		else if (!text_in_list(hop->name, "tc xdp openvswitch"))
			list_unchecked(context, at_object(hop->device, hop->net, hop->name),
				       same_text(hop->name, "netfilter") ? "part of the firewall"
									 : hop->name,
				       hop->evidence);
	}
	if (blocks->left_flows_out)
		list_unchecked(context, AT_MACHINE, "some flows",
			       "there are more flows than are followed; `why` follows any");
}

static void run(struct context *context)
{
	struct blocks blocks = blocks_find(context->flows);
	struct map explained = { 0 };

	JUDGE(context, at_object(NULL, 0, "the sockets"),
	      ok_if_read(&context->state->inet.table, "the sockets could not be listed"));
	judge_duplicate_addresses(context);
	judge_taps_without_bridge(context);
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
	list_unevaluated(context, &blocks);
}

static const struct check blocked_here = { "blocked-here", LAYER_IP, .run = run };
CHECK(blocked_here);
