// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about next hops, peers, shared limits and the queues that programs read. */
#include "rules/cases.h"

#define SCOPE (&kernel->scope)

static struct neighbour *add_neighbour(uint8_t host_part, uint8_t state, uint64_t age)
{
	struct neighbour *entry = vec_push(SCOPE, &host->neighbours.all);

	*entry = (struct neighbour){ .address = 0x9000,
				     .device = eth0,
				     .ip = ipv4(0, host_part),
				     .state = state,
				     .updated_age = age,
				     .used_age = 10 * MS,
				     .confirmed_age = 60 * SECOND + age,
				     .is_gateway = host_part == 254,
				     .is_default_gateway = host_part == 254 };
	return entry;
}

CASE(gateway_has_failed, "neighbour-failed", FOUND, "fault: neighbour-failed eth0 -")
{
	add_neighbour(254, NUD_FAILED, 100 * MS);
	add_neighbour(2, NUD_REACHABLE, SECOND);
}

CASE(gateway_is_asked_yet_again, "neighbour-failed", FOUND, "fault: neighbour-failed eth0 -")
{
	add_neighbour(254, NUD_INCOMPLETE, 100 * MS)->confirmed_age += 30 * SECOND;
}

CASE(gateway_is_asked_for_the_first_time, "neighbour-failed", NOT_FOUND, "clear")
{
	add_neighbour(254, NUD_INCOMPLETE, MS);
}

CASE(one_host_on_the_link_is_dead, "neighbour-failed", NOT_FOUND, "clear")
{
	add_neighbour(254, NUD_REACHABLE, SECOND);
	add_neighbour(77, NUD_FAILED, SECOND);
}

CASE(gateway_that_nothing_needs_has_failed, "neighbour-failed", NOT_FOUND, "clear")
{
	add_neighbour(254, NUD_FAILED, DAY)->used_age = DAY;
}

CASE(only_peer_on_the_link_has_failed, "neighbour-failed", FOUND, "fault: neighbour-failed eth0 -")
{
	add_neighbour(2, NUD_FAILED, SECOND);
}

CASE(empty_link_is_scanned, "neighbour-failed", CANNOT_TELL, "unknown")
{
	for (uint8_t host_part = 2; host_part < 100; host_part++)
		add_neighbour(host_part, NUD_FAILED, SECOND);
}

CASE(gateway_is_being_probed, "neighbour-failed", CANNOT_TELL, "unknown")
{
	add_neighbour(254, NUD_PROBE, 2 * SECOND);
}

enum health {
	SILENT,
	ANSWERED,
	IDLE
};

/* Each has a peer of its own, behind the gateway 10.0.0.`gateway`. */
static void add_connections(const struct net_device *device, unsigned count, enum health health,
			    uint8_t gateway)
{
	static const uint64_t unheard[] = { 18 * SECOND, 200 * MS, 3000 * SECOND };

	while (count--) {
		struct tcp_details *tcp = scope_new(SCOPE, struct tcp_details);

		*tcp = (struct tcp_details){ .retransmits = health == SILENT ? 6 : 0,
					     .unacked = health == SILENT,
					     .mss = 8948,
					     .snd_wnd = 65535,
					     .retransmitting_for =
						     health == SILENT ? 17 * SECOND : NO_TIME,
					     .last_ack = unheard[health],
					     .last_received = unheard[health] };
		*vec_push(SCOPE, &host->inet.all) =
			(struct inet_socket){ .is_tcp = true,
					      .state = SOCKET_ESTABLISHED,
					      .dst = ipv4(9, (uint8_t)host->inet.all.count),
					      .send_q = 60000,
					      .device = device,
					      .next_hop = ipv4(0, gateway),
					      .has_gateway = true,
					      .tcp = tcp };
	}
}

CASE(all_transfers_are_unanswered, "peer-silent", FOUND, "fault: peer-silent eth0 -")
{
	add_connections(eth0, 3, SILENT, 254);
}

CASE(one_gateway_of_two_is_dead, "peer-silent", FOUND, "fault: peer-silent eth0 -")
{
	add_connections(eth0, 12, SILENT, 253);
	add_connections(eth0, 100, ANSWERED, 254);
}

CASE(all_beyond_the_gateway_is_dead, "peer-silent", FOUND, "fault: peer-silent eth0 -")
{
	add_connections(with_address(eth0, 0), 12, SILENT, 254);
	vec_each(socket, &host->inet.all) {
		socket->src = ipv4(0, 1);
		socket->net = eth0->net;
		socket->device = NULL;
		socket->has_gateway = false;
	}
	add_connections(eth0, 100, ANSWERED, 2);
	vec_each(socket, &host->inet.all)
		socket->has_gateway = false;
	*vec_push(SCOPE, &host->routes.gateways) =
		(struct next_hop){ .device = eth0, ipv4(0, 254) };
}

CASE(only_a_few_dead_peers_lie_beyond_a_gateway, "peer-silent", NOT_FOUND, "clear")
{
	add_connections(eth0, 3, SILENT, 253);
	add_connections(eth0, 20, ANSWERED, 254);
}

CASE(busy_server_has_dead_peers, "peer-silent", NOT_FOUND, "clear")
{
	add_connections(eth0, 12, SILENT, 254);
	add_connections(eth0, 100, ANSWERED, 254);
}

CASE(peers_have_shut_their_windows, "peer-silent", NOT_FOUND, "clear")
{
	add_connections(eth0, 3, SILENT, 254);
	vec_each(socket, &host->inet.all)
		socket->tcp->snd_wnd = 0;
}

CASE(idle_server_has_dead_peers, "peer-silent", CANNOT_TELL, "unknown")
{
	add_connections(eth0, 3, SILENT, 254);
	add_connections(eth0, 100, IDLE, 254);
}

TEST(rule_large_segments_suggest_a_black_hole)
{
	host_boot(2, 0);
	build_all_transfers_are_unanswered();
	assert_has(table(host_json(""), "findings.0.alternatives", ""), "mtu-black-hole");
	host->inet.all.items->send_q = 100;
	assert_lacks(table(host_json(""), "findings.0.alternatives", ""), "mtu-black-hole");
}

CASE(dead_nic_is_no_failed_neighbour_and_no_silent_peer, "peer-silent", FOUND,
     "fault: tx-not-completing eth0 0")
{
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 20 * SECOND);
	build_gateway_has_failed();
	add_connections(eth0, 3, SILENT, 254);
	add_connections(add_container(), 3, SILENT, 1);
}

static struct limit *add_limit(enum limit_kind kind, const char *name, uint64_t used)
{
	*vec_push(SCOPE, &host->limits.all) = (struct limit){
		kind, name, name, "entries", .used = known(used), .most = known(1000)
	};
	return vec_last(&host->limits.all);
}

static const struct {
	enum limit_kind kind;
	const char *name, *complaint;
} limits[] = {
	{ LIMIT_CONNTRACK, "nf_conntrack_max",
	  "nf_conntrack: nf_conntrack: table full, dropping packet" },
	{ LIMIT_ARP, "gc_thresh3", "neighbour: arp_cache: neighbor table overflow!" },
	{ LIMIT_ND, "gc_thresh3", "neighbour: ndisc_cache: neighbor table overflow!" },
	{ LIMIT_ORPHANS, "tcp_max_orphans", "TCP: too many orphaned sockets" },
	{ LIMIT_TCP_MEMORY, "tcp_mem", NULL },
	{ LIMIT_UDP_MEMORY, "udp_mem", NULL },
	{ LIMIT_PORTS_TO_PEER, "ip_local_port_range", NULL },
};

TEST(rule_each_limit_is_named_when_reached_and_clear_at_four_fifths)
{
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		host_boot(2, ALL_VARIATIONS);
		add_limit(limits[i].kind, limits[i].name, 800);
		assert_string_equal(host_verdict(""), "clear");
		host->limits.all.items->used = known(1000);
		if (limits[i].complaint)
			log_at(AGO(2), "%s", limits[i].complaint);
		assert_string_equal(host_verdict(""), "fault: limit-reached - -");
		assert_has(row(host_json(""), "findings.0", "summary"), limits[i].name);
		assert_string_equal(row(host_json(""), "findings.0", "ongoing"), "yes");
		assert_has(table(host_json(""), "findings.0.evidence", ""), "1000 of 1000");
	}
}

CASE(tcp_memory_is_used_up, "limit-reached", FOUND, "fault: limit-reached - -")
{
	add_limit(LIMIT_TCP_MEMORY, "tcp_mem", 2047);
	add_connections(eth0, 3, SILENT, 254);
}

CASE(only_the_log_tells_of_conntrack, "limit-reached", FOUND, "fault: limit-reached - -")
{
	log_at(AGO(2), "nf_conntrack: table full, dropping packet");
}

CASE(backlog_is_full, "limit-reached", FOUND, "fault: limit-reached - -")
{
	cpu_of(1)->backlog = known(1001);
	cpu_of(1)->dropped = known(5000);
}

CASE(trace_shows_a_full_neighbour_table, "limit-reached", FOUND, "fault: limit-reached - -")
{
	for (uint64_t time = AGO(2); time < NOW; time += 10 * MS)
		event_at(time, 1, "kfree_skb 0x7000 NEIGH_CREATEFAIL 0x1234");
}

CASE(ports_in_time_wait_are_reused, "limit-reached", NOT_FOUND, "clear")
{
	struct limit *ports = add_limit(LIMIT_PORTS_TO_PEER, "ip_local_port_range", 1000);

	ports->in_time_wait = 900;
	ports->reuses_time_wait = true;
}

CASE(conntrack_needs_its_types, "limit-reached", CANNOT_TELL, "clear")
{
	struct limit *limit = add_limit(LIMIT_CONNTRACK, "nf_conntrack_max", 0);

	limit->used = UNKNOWN;
	limit->problem = "try `mod -s nf_conntrack`";
}

static struct holders held_by(char state, uint64_t idle_for)
{
	struct process *process = scope_new(SCOPE, struct process);
	struct holders holders = { 0 };

	*vec_push(SCOPE, &process->threads) = task_named(700, "server");
	process->threads.items->state = state;
	process->threads.items->idle_for = idle_for;
	vec_push(SCOPE, &holders)->process = process;
	return holders;
}

static void add_listener(struct holders holders, uint64_t oldest)
{
	struct tcp_details *tcp = scope_new(SCOPE, struct tcp_details);

	tcp->oldest_unaccepted = oldest;
	*vec_push(SCOPE, &host->inet.all) = (struct inet_socket){ .is_tcp = true,
								  .state = SOCKET_LISTEN,
								  .sport = 80,
								  .recv_q = 129,
								  .send_q = 128,
								  .is_full = true,
								  .holders = holders,
								  .tcp = tcp };
}

CASE(server_runs_and_accepts_nothing, "app-not-reading", FOUND, "fault: app-not-reading - -")
{
	add_listener(held_by('S', MS), 40 * SECOND);
}

CASE(local_clients_of_a_full_listener_are_no_silent_peers, "app-not-reading", FOUND,
     "fault: app-not-reading - -")
{
	add_connections(with_address(eth0, 0), 3, SILENT, 254);
	vec_each(socket, &host->inet.all) {
		socket->dst = ipv4(0, 1);
		socket->dport = 80;
	}
	add_listener(held_by('T', 20 * SECOND), 20 * SECOND);
}

CASE(server_is_behind_for_a_moment, "app-not-reading", NOT_FOUND, "clear")
{
	add_listener(held_by('R', 0), 30 * MS);
}

CASE(guest_takes_nothing_from_its_tap, "app-not-reading", FOUND, "fault: app-not-reading vnet0 -")
{
	struct net_device *tap = add_nic("vnet0", NULL, 1);

	tap->hardware.traits = SOFTWARE_RINGS;
	tap->link.taps = (struct table){ .searched = true, .known = true };
	tap->queues.items->trans_start_age = 20 * SECOND;
	vec_push(SCOPE, &tap->link.tap_queues)->holders = held_by('R', 0);
	*vec_push(SCOPE, &tap->hardware.rings) = (struct ring){ .name = "tx.0",
								.tx = true,
								.size = 1000,
								.outstanding = known(994),
								.is_full = true,
								.irq = NO_INDEX };
}

CASE(inspector_is_stopped, "app-not-reading", FOUND, "fault: app-not-reading - -")
{
	*vec_push(SCOPE, &host->nfqueues.all) = (struct nfqueue){
		.queued = 1024, .most = 1024, .holders = held_by('T', 20 * SECOND)
	};
	log_at(AGO(10), "nfnetlink_queue: nf_queue: full at 1024 entries, dropping packets(s)");
	add_connections(eth0, 3, SILENT, 254);
}

CASE(one_process_is_one_finding, "app-not-reading", FOUND, "fault: app-not-reading eth0 -")
{
	for (unsigned i = 0; i < 5; i++)
		add_full_socket("TCP", 'T', 5 * SECOND);
}
