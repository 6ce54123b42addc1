// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/socket_row.h"

#include <netinet/in.h>

#include "report/link.h"
#include "util/text.h"

/* snd_ssthresh until the first loss; ss leaves out all that are this large. */
#define NO_SSTHRESH 0xffff

static const char *const trouble_names[] = { "blocked-here",
					     "retransmitting",
					     "accept-queue-full",
					     "receive-full",
					     "zero-window",
					     "dropped",
					     NULL };

enum trouble socket_trouble(const struct inet_socket *socket)
{
	const struct tcp_details *tcp = socket->tcp;
	bool is_shut = tcp && !tcp->snd_wnd && socket->send_q && socket->state != SOCKET_LISTEN &&
		       socket->state != SOCKET_SYN_SENT;

	if (socket->is_blocked_here)
		return TROUBLE_BLOCKED_HERE;
	if (tcp && tcp->retransmits && !is_shut)
		return TROUBLE_RETRANSMITTING;
	if (socket->is_full)
		return socket->state == SOCKET_LISTEN ? TROUBLE_ACCEPT_QUEUE : TROUBLE_FULL;
	if (is_shut || (tcp && tcp->timer == TIMER_ZERO_WINDOW_PROBE && tcp->backoff))
		return TROUBLE_ZERO_WINDOW;
	/* A connection counts each duplicate segment as a drop. */
	return socket->drops.value && (!socket->is_tcp || socket->state == SOCKET_LISTEN)
		       ? TROUBLE_DROPS
		       : NO_TROUBLE;
}

static bool fits_flow(const struct filter *filter, const struct inet_socket *socket,
		      struct ip_address src, struct ip_address dst)
{
	struct flow flow = { .source_port = socket->sport,
			     .destination_port = socket->dport,
			     .version = src.version,
			     .has_ports = true };

	memcpy(flow.source, src.bytes, sizeof(flow.source));
	memcpy(flow.destination, dst.bytes, sizeof(flow.destination));
	return filter_flow(filter, &flow);
}

static bool fits_pid(struct maybe pid, const struct inet_socket *socket)
{
	vec_each(holder, &socket->holders)
		vec_each(thread, &holder->process->threads)
			if (filter_number(pid, thread->pid) ||
			    filter_number(pid, holder->process->pid))
				return true;
	return !pid.known;
}

static bool fits_comm(const char *comm, const struct inet_socket *socket)
{
	vec_each(holder, &socket->holders)
		vec_each(thread, &holder->process->threads)
			if (same_text(comm, holder->process->comm) || same_text(comm, thread->comm))
				return true;
	return !comm;
}

static bool fits_end(const struct prefix *wanted, struct ip_address address, uint16_t port)
{
	struct ip_prefix prefix = { { .version = wanted->version }, wanted->bits };
	struct ip_address plain = address_unmapped(address);

	memcpy(prefix.address.bytes, wanted->bytes, sizeof(wanted->bytes));
	return filter_number(wanted->port, port) &&
	       (!wanted->version || prefix_has(&prefix, &address) || prefix_has(&prefix, &plain));
}

/* A socket that listens on every address is at any address of its namespace. */
static bool listens_at(const struct filter *filter, const struct inet_socket *socket)
{
	if (!filter->all_devices || socket->dport || !address_is_any(&socket->src) ||
	    socket->src.version < filter->either.version)
		return false;
	vec_each(device, &filter->all_devices->all)
		vec_each(own, &device->link.addresses)
			if (device->net == socket->net &&
			    fits_end(&filter->either, own->ip, socket->sport))
				return true;
	return false;
}

bool filter_socket(const struct filter *filter, const struct inet_socket *socket)
{
	return fits_pid(filter->pid, socket) && fits_comm(filter->comm, socket) &&
	       (!filter->protocol || socket->is_tcp == (filter->protocol == IPPROTO_TCP)) &&
	       (fits_end(&filter->either, socket->src, socket->sport) ||
		fits_end(&filter->either, socket->dst, socket->dport) ||
		listens_at(filter, socket)) &&
	       (fits_flow(filter, socket, socket->src, socket->dst) ||
		fits_flow(filter, socket, address_unmapped(socket->src),
			  address_unmapped(socket->dst)));
}

/* An address in a namespace, as a key for an intern table. */
struct local_address {
	uint64_t net;
	struct ip_address ip;
	uint8_t padding[7];
};

/* A socket belongs to a NIC also if it uses a bond or VLAN on top of that. */
static void mark_devices(struct request *request, struct map *devices,
			 struct intern_table *addresses)
{
	VEC(const struct net_device *) to_do = { 0 };

	links_read(request->snapshot);
	vec_each(device, &request->devices->all)
		if (filter_wants(&request->settings.filter, device) &&
		    filter_device_name(&request->settings.filter, device->name))
			*vec_push(request->scope, &to_do) = device;
	while (to_do.count) {
		const struct net_device *device = to_do.items[--to_do.count];

		if (!map_mark(request->scope, devices, device->address))
			continue;
		vec_each(upper, &device->uppers)
			*vec_push(request->scope, &to_do) = *upper;
		vec_each(address, &device->link.addresses)
			intern(request->scope, addresses,
			       &(struct local_address){ device->net, address->ip, { 0 } },
			       sizeof(struct local_address));
	}
}

struct socket_list request_sockets(struct request *request)
{
	struct snapshot *snapshot = request_snapshot(request);
	const struct filter *filter = &request->settings.filter;
	struct socket_list list = { 0 };
	struct intern_table addresses = { 0 };
	struct map devices = { 0 };

	sockets_read(snapshot);
	if (filter->devices.count)
		mark_devices(request, &devices, &addresses);
	vec_each(socket, &snapshot->inet.all) {
		struct local_address local = { socket->net, address_unmapped(socket->src), { 0 } };
		bool in_namespace = request_wants_namespace(request, socket->net, socket->netns);
		bool by_address = !socket->device || socket->device->is_loopback;
		bool on_device = (socket->device && map_get(&devices, socket->device->address)) ||
				 (by_address &&
				  (address_is_any(&local.ip)
					   ? in_namespace
					   : intern_find(&addresses, &local, sizeof(local)) != 0));

		if ((filter->devices.count ? on_device : in_namespace) &&
		    filter_socket(filter, socket))
			*vec_push(request->scope, &list) = socket;
	}
	return list;
}

static int compare_addresses(const struct ip_address *a, const struct ip_address *b)
{
	return memcmp(a, b, sizeof(*a));
}

static int worst_first(const void *a, const void *b)
{
	const struct inet_socket *x = *(const struct inet_socket *const *)a;
	const struct inet_socket *y = *(const struct inet_socket *const *)b;
	int order = compare_u64(socket_trouble(x), socket_trouble(y));

	order = order ? order : compare_u64(x->netns.value, y->netns.value);
	order = order ? order : compare_u64(y->is_tcp, x->is_tcp);
	order = order ? order : compare_u64(y->state == SOCKET_LISTEN, x->state == SOCKET_LISTEN);
	order = order ? order : compare_u64(x->sport, y->sport);
	order = order ? order : compare_addresses(&x->dst, &y->dst);
	order = order ? order : compare_u64(x->dport, y->dport);
	return order ? order : compare_u64(x->address, y->address);
}

void sockets_sort(struct socket_list *sockets)
{
	vec_sort(sockets, worst_first);
}

void socket_print_titles(struct writer writer, size_t width)
{
	print_text(writer, "Netid State       Recv-Q  Send-Q %-*s %-*s Process\n", (int)width,
		   "Local", (int)width, "Peer");
}

const char *socket_trouble_text(struct scope *scope, const struct inet_socket *socket)
{
	const struct tcp_details *tcp = socket->tcp;

	switch (socket_trouble(socket)) {
	case TROUBLE_BLOCKED_HERE:
		return scope_printf(scope,
				    "its sends fail on this host: %u attempt%s in a row, though "
				    "the peer's window is open",
				    tcp->probes, plural(tcp->probes));
	case TROUBLE_RETRANSMITTING:
		return scope_printf(scope, "retransmitting: %u timeout%s in a row, over %s",
				    tcp->retransmits, plural(tcp->retransmits),
				    format_duration(tcp->retransmitting_for).text);
	case TROUBLE_ACCEPT_QUEUE:
		return scope_printf(scope, "the accept queue is full; its oldest has waited %s",
				    format_duration(tcp->oldest_unaccepted).text);
	case TROUBLE_FULL:
		return scope_printf(scope, "the receive buffer is full%s",
				    tcp ? ", so its window is shut" : "");
	case TROUBLE_ZERO_WINDOW:
		return tcp->snd_wnd ? "the peer's window is too small for its next segment"
				    : "the peer's window is shut";
	case TROUBLE_DROPS:
		return scope_printf(scope, "it has dropped %" PRIu64 " packet%s",
				    socket->drops.value, plural(socket->drops.value));
	default:
		return NULL;
	}
}

static void print_count(struct writer writer, const char *key, const char *pattern, uint64_t count)
{
	print_number(writer, key, only_if(count, pattern), known(count));
}

static void print_time(struct writer writer, const char *key, const char *pattern, uint64_t ns)
{
	print_duration(writer, key, only_if(ns != NO_TIME, pattern), ns);
}

static void print_total(struct writer writer, const char *key, const char *pattern,
			struct maybe total)
{
	print_number(writer, key, only_if(total.value, pattern), total);
}

/* The names are those of ss. */
static void print_tcp(struct writer writer, const struct tcp_details *tcp)
{
	static const char *const timers[] = { NULL, "on", NULL, "persist", "on", "on", "on" };

	open_object(writer, "tcp");
	print_string(writer, "congestion_control", "{}", tcp->congestion_control);
	print_string(writer, "timer", only_if(timers[tcp->timer], ", timer {}"),
		     timers[tcp->timer]);
	print_time(writer, "rto_ns", ", rto {}", tcp->rto);
	print_count(writer, NULL, ", backoff {}", tcp->backoff);
	print_count(writer, "probes", ", probes {}", tcp->probes);
	print_time(writer, "rtt_ns", ", rtt {}", tcp->rtt);
	print_time(writer, "rttvar_ns", "/{}", tcp->rtt_variance);
	print_count(writer, "mss", ", mss {}", tcp->mss);
	print_count(writer, "pmtu", ", pmtu {}", tcp->pmtu);
	print_count(writer, "cwnd", ", cwnd {}", tcp->cwnd);
	print_total(writer, "ssthresh", ", ssthresh {}",
		    tcp->ssthresh < NO_SSTHRESH ? known(tcp->ssthresh) : UNKNOWN);
	print_total(writer, "bytes_acked", ", bytes_acked {}", tcp->bytes_acked);
	print_total(writer, "bytes_received", ", bytes_received {}", tcp->bytes_received);
	print_total(writer, "segs_out", ", segs_out {}", tcp->segs_out);
	print_total(writer, "segs_in", ", segs_in {}", tcp->segs_in);
	print_time(writer, "lastsnd_ns", ", lastsnd {}", tcp->last_sent);
	print_time(writer, "lastrcv_ns", ", lastrcv {}", tcp->last_received);
	print_time(writer, "lastack_ns", ", lastack {}", tcp->last_ack);
	print_count(writer, "unacked", ", unacked {}", tcp->unacked);
	print_count(writer, "retrans_out", only_if(tcp->total_retrans, ", retrans_out {}"),
		    tcp->retrans_out);
	print_count(writer, "total_retrans", ", total_retrans {}", tcp->total_retrans);
	print_count(writer, "lost", ", lost {}", tcp->lost);
	print_count(writer, "sacked", ", sacked {}", tcp->sacked);
	print_count(writer, "notsent", ", notsent {}", tcp->notsent);
	print_number(writer, "snd_wnd", ", snd_wnd {}", known(tcp->snd_wnd));
	print_number(writer, "rcv_wnd", ", rcv_wnd {}", known(tcp->rcv_wnd));
	print_duration(writer, "retransmitting_ns", NULL, tcp->retransmitting_for);
	print_duration(writer, "oldest_unaccepted_ns", NULL, tcp->oldest_unaccepted);
	close_object(writer);
}

static void print_place(struct request *request, struct writer writer,
			const struct inet_socket *socket)
{
	bool is_whole = socket->kind < SOCKET_WAITING;
	const struct net_device *device = socket->device;

	print_address(writer, "address",
		      socket->kind == SOCKET_WAITING   ? "inet_timewait_sock {}"
		      : socket->kind == SOCKET_REQUEST ? "request_sock {}"
		      : socket->is_tcp		       ? "tcp_sock {}"
						       : "udp_sock {}",
		      socket->address);
	print_number(writer, "netns",
		     only_if(socket->net != request->devices->host_net, ", netns {}"),
		     socket->netns);
	print_string(writer, "dev", only_if(device, ", dev {}"), device ? device->name : NULL);
	print_string(writer, "gateway", only_if(socket->has_gateway, " via {}"),
		     socket->has_gateway ? format_address(&socket->next_hop).text : NULL);
	print_total(writer, "rmem", ", rmem {}", is_whole ? known(socket->rmem) : UNKNOWN);
	print_number(writer, "rcvbuf", only_if(socket->rmem, " of {}"),
		     is_whole ? known(socket->rcvbuf) : UNKNOWN);
	print_number(writer, "sndbuf", NULL, is_whole ? known(socket->sndbuf) : UNKNOWN);
	print_number(writer, "memory", NULL, is_whole ? known(socket->memory) : UNKNOWN);
	print_total(writer, "drops", ", drops {}", socket->drops);
}

static void print_keys(struct writer writer, const struct inet_socket *socket)
{
	const struct process *owner = socket->holders.count ? socket->holders.items->process : NULL;
	const struct tcp_details *tcp = socket->tcp;

	print_string(writer, "src", NULL, format_address(&socket->src).text);
	print_index(writer, "sport", NULL, socket->sport);
	print_string(writer, "dst", NULL, format_address(&socket->dst).text);
	print_index(writer, "dport", NULL, socket->dport);
	print_index(writer, "retransmits", NULL, tcp ? tcp->retransmits : NO_INDEX);
	print_index(writer, "backoff", NULL, tcp ? tcp->backoff : NO_INDEX);
	print_index(writer, "pid", NULL, owner ? owner->pid : NO_INDEX);
	print_string(writer, "comm", NULL, owner ? owner->comm : NULL);
	print_string(writer, "trouble", NULL, trouble_names[socket_trouble(socket)]);
}

void socket_print(struct request *request, const struct inet_socket *socket, size_t width)
{
	static const char *const kinds[] = { "open",   "kernel",    "unaccepted",
					     "orphan", "time-wait", "request" };
	struct writer writer = request_writer(request);
	const char *trouble = writer.json ? NULL : socket_trouble_text(request->scope, socket);
	bool has_no_process = socket->kind != SOCKET_OPEN && socket->kind < SOCKET_WAITING;

	open_object(writer, NULL);
	print_string(writer, "protocol", "{-6}", socket->is_tcp ? "tcp" : "udp");
	print_string(writer, "state", "{-10}", socket_state_name(socket));
	print_number(writer, "recv_q", " {7}", known(socket->recv_q));
	print_number(writer, "send_q", " {7}", known(socket->send_q));
	print_text(writer, " %-*s %-*s", (int)width,
		   format_endpoint(&socket->src, socket->sport).text,
		   socket->holders.count || has_no_process ? (int)width : 0,
		   format_endpoint(&socket->dst, socket->dport).text);
	print_keys(writer, socket);
	print_string(writer, "kind", only_if(has_no_process, " ({})"), kinds[socket->kind]);
	print_holders(writer, " {}", &socket->holders);
	print_string(writer, NULL, only_if(trouble, "\n    ! {}"), trouble);
	print_text(writer, "\n      ");
	print_place(request, writer, socket);
	/* ss too has the details of a socket on one line, however long. */
	if (socket->tcp && (writer.json || socket->state != SOCKET_LISTEN)) {
		print_text(writer, "\n      ");
		print_tcp(writer, socket->tcp);
	} else {
		print_string(writer, "tcp", NULL, NULL);
	}
	print_text(writer, "\n");
	close_object(writer);
}

struct socket_totals socket_totals(struct request *request, const struct socket_list *sockets)
{
	struct writer writer = request_writer(request);
	struct scope *scope = request->scope;
	size_t states[SOCKET_STATE_COUNT] = { 0 }, troubles[NO_TROUBLE + 1] = { 0 }, udp = 0;
	struct lines state_words = { 0 }, trouble_words = { 0 };

	vec_each(socket, sockets) {
		states[(*socket)->state] += (*socket)->is_tcp;
		udp += !(*socket)->is_tcp;
		troubles[socket_trouble(*socket)]++;
	}
	print_number(writer, "tcp", NULL, known(sockets->count - udp));
	print_number(writer, "udp", NULL, known(udp));
	open_object(writer, "tcp_states");
	for (enum socket_state state = SOCKET_ESTABLISHED; state < SOCKET_STATE_COUNT; state++) {
		const char *name = socket_state_name(&(struct inet_socket){ .state = state });

		print_number(writer, name, NULL, known(states[state]));
		if (states[state])
			lines_add(scope, &state_words, "%zu %s", states[state], name);
	}
	close_object(writer);
	open_object(writer, "troubles");
	for (enum trouble trouble = 0; trouble < NO_TROUBLE; trouble++) {
		print_number(writer, trouble_names[trouble], NULL, known(troubles[trouble]));
		if (troubles[trouble])
			lines_add(scope, &trouble_words, "%zu %s", troubles[trouble],
				  trouble_names[trouble]);
	}
	close_object(writer);
	return (struct socket_totals){
		scope_printf(scope, "%zu UDP, %zu TCP%s%s", udp, sockets->count - udp,
			     state_words.count ? ": " : "",
			     lines_join(scope, &state_words, SIZE_MAX)),
		trouble_words.count ? lines_join(scope, &trouble_words, SIZE_MAX) : NULL
	};
}
