// SPDX-License-Identifier: GPL-2.0-or-later
/* Most TCP connections over a device, or through a gateway, retransmit and get no answer. */
#include "diagnose/rule.h"

/* Any server has a few peers that have gone away. */
#define FEW 10
#define IDLE_FOR_EACH_SILENT 4
#define ETHERNET_MTU 1500

static struct finding *report_path(struct context *context, const struct subject *subject)
{
	const struct path *path = subject->path;
	const struct inet_socket *socket = path->oldest;
	const struct tcp_details *tcp = socket->tcp;
	struct scope *scope = context->scope;
	struct finding *finding = report(context, "%" PRIu64 " TCP connections%s%s unanswered",
					 path->silent, path->gateway ? " through " : "",
					 path->gateway ? say_address(path->gateway).text : "");

	finding->far_end = path->far_end;
	if (socket->holders.count)
		finding->task = socket->holders.items[0].process->threads.items;
	cite(context, finding, FROM_STATE,
	     "%" PRIu64 " retransmit with no ACK, %" PRIu64 " of them to %s; meanwhile %" PRIu64
	     " were answered, and %" PRIu64 " are idle",
	     path->silent, path->to_one_peer, say_address(&socket->dst).text, path->answering,
	     path->idle);
	cite(context, finding, FROM_STATE,
	     "%s to %s%s%s: %u timeouts in a row, last ACK %s ago, window %u, MSS %u",
	     say_endpoint(&socket->src, socket->sport).text,
	     say_endpoint(&socket->dst, socket->dport).text, finding->task ? " of " : "",
	     finding->task ? say_task(scope, finding->task) : "", tcp->retransmits,
	     say_duration(tcp->last_ack).text, tcp->snd_wnd, tcp->mss);
	rule_out(context, finding, "a zero window");
	leave_open(context, finding, "dead-peer",
		   "the peer is down, or a firewall drops the packets");
	finding->next_step = "capture at the peer or the switch, to see which direction is lost";
	if (path->on_large_segments == path->silent) {
		leave_open(context, finding, "mtu-black-hole",
			   scope_printf(scope,
					"an MTU black hole: the small segments of the handshake "
					"passed, and all wait on large ones (path MTU %u)",
					tcp->pmtu));
		if (tcp->pmtu > ETHERNET_MTU || tcp->bytes_acked.value < tcp->mss)
			finding->next_step = scope_printf(
				scope,
				"try large pings (ping -M do -s SIZE), and compare the MTUs "
				"along the path; then %s",
				finding->next_step);
	}
	suggest_check(context, finding, "netdev_times sockets port=%u", socket->dport);
	suggest_check(context, finding,
		      "struct inet_connection_sock.icsk_retransmits,icsk_backoff %" PRIx64,
		      socket->address);
	return finding;
}

static struct answer on_path(struct context *context, const struct subject *subject)
{
	const struct path *path = subject->path;
	bool is_most = path->silent > 1 && path->silent > path->answering;
	bool is_a_few = path->silent < FEW && IDLE_FOR_EACH_SILENT * path->silent < path->idle;

	if (path->gateway && path->silent < FEW)
		return not_found("they are too few to blame the gateway, so the device is judged");
	if (is_most && !is_a_few)
		return path->to_one_peer < path->silent && path->silent >= FEW
			       ? found(report_path(context, subject), CONFIDENCE_HIGH,
				       "many connections to several peers went silent together")
			       : found(report_path(context, subject), CONFIDENCE_MEDIUM,
				       "the connections are few, or all have one peer");
	if (path->gateway)
		return not_found("most connections through it are answered, or idle");
	if (is_most && !path->answering)
		return suspect(context,
			       "%" PRIu64
			       " TCP connections retransmit unanswered; the other %" PRIu64
			       " are idle, and so do not show that the network works",
			       path->silent, path->idle);
	note(context,
	     "%" PRIu64 " of %" PRIu64 " TCP connections get no answer, %" PRIu64
	     " of them from %s; a few dead peers are normal",
	     path->silent, path->silent + path->answering + path->idle, path->to_one_peer,
	     say_address(&path->oldest->dst).text);
	return not_found("they are a few of its connections");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	(void)subject;
	return table_answer(&context->snapshot->inet.table,
			    "each device with an unanswered connection is judged on its own",
			    "the sockets could not be listed");
}

const struct rule peer_silent_rule = { "peer-silent",
				       .on = { [ON_MACHINE] = on_machine, [ON_PATH] = on_path } };
