// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about next hops, peers and connections, and who is hurt. */
#include "rules/cases.h"

#define SCOPE (&kernel->scope)

static struct neighbour *add_neighbour(uint8_t host_part, uint8_t state, uint64_t age)
{
	struct neighbour *entry = vec_push(SCOPE, &host->neighbours.all);

	*entry =
		(struct neighbour){ .address = 0x9000,
				    .device = eth0,
				    .ip = ipv4(0, host_part),
				    .state = state,
				    .updated_age = age,
				    .used_age = 10 * MS,
				    .confirmed_age =
					    state == NUD_REACHABLE ? age : 60 * SECOND + age,
				    .created_age = age,
				    .has_answered = state & (NUD_REACHABLE | NUD_STALE | NUD_PROBE),
				    .is_gateway = host_part == 254,
				    .is_default_gateway = host_part == 254 };
	return entry;
}

CASE(gateway_has_failed, "neighbour-failed", ANSWER_FAULT, "fault: neighbour-failed eth0 -")
{
	add_neighbour(254, NUD_FAILED, 100 * MS);
	add_neighbour(2, NUD_REACHABLE, SECOND);
}

CASE(gateway_is_asked_yet_again, "neighbour-failed", ANSWER_FAULT, "fault: neighbour-failed eth0 -")
{
	add_neighbour(254, NUD_INCOMPLETE, 100 * MS)->created_age += 30 * SECOND;
}

CASE(gateway_is_asked_for_the_first_time, "neighbour-failed", ANSWER_OK, "clear")
{
	add_neighbour(254, NUD_INCOMPLETE, MS);
}

CASE(one_host_on_the_link_is_dead, "neighbour-failed", ANSWER_OK, "clear")
{
	add_neighbour(254, NUD_REACHABLE, SECOND);
	add_neighbour(77, NUD_FAILED, SECOND);
}

CASE(gateway_that_nothing_needs_has_failed, "neighbour-failed", ANSWER_OK, "clear")
{
	add_neighbour(254, NUD_FAILED, DAY)->used_age = DAY;
}

CASE(only_peer_on_the_link_has_failed, "neighbour-failed", ANSWER_FAULT,
     "fault: neighbour-failed eth0 -")
{
	add_neighbour(2, NUD_FAILED, SECOND);
}

CASE(empty_link_is_scanned, "neighbour-failed", ANSWER_SUSPECT, "unknown")
{
	for (uint8_t host_part = 2; host_part < 100; host_part++)
		add_neighbour(host_part, NUD_FAILED, SECOND);
}

CASE(gateway_is_being_probed, "neighbour-failed", ANSWER_SUSPECT, "unknown")
{
	add_neighbour(254, NUD_PROBE, 2 * SECOND);
}

/* Makes all connections so far those of a listener's clients. */
static void accept_them(void)
{
	vec_each(socket, &host->inet.all)
		socket->sport = 80;
	*vec_push(SCOPE, &host->inet.all) = (struct inet_socket){
		.net = eth0->net, .is_tcp = true, .state = SOCKET_LISTEN, .sport = 80
	};
}

static void add_to_one_peer(const struct net_device *device, unsigned count)
{
	if (!eth0->link.addresses.count)
		with_address(eth0, 0);
	while (count--) {
		add_connections(device, 1, SILENT, 254);
		vec_last(&host->inet.all)->dst = ipv4(8, 5);
		vec_last(&host->inet.all)->dport = 5432;
		vec_last(&host->inet.all)->src = ipv4(0, 1);
	}
}

CASE(all_transfers_are_unanswered, "peer-silent", ANSWER_FAULT, "fault: peer-silent eth0 -")
{
	add_connections(eth0, 3, SILENT, 254);
}

CASE(one_gateway_of_two_is_dead, "peer-silent", ANSWER_FAULT, "fault: peer-silent eth0 -")
{
	add_connections(eth0, 12, SILENT, 253);
	add_connections(eth0, 100, ANSWERED, 254);
}

CASE(all_beyond_the_gateway_is_dead, "peer-silent", ANSWER_FAULT, "fault: peer-silent eth0 -")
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

CASE(only_a_few_dead_peers_lie_beyond_a_gateway, "peer-silent", ANSWER_OK, "clear")
{
	add_connections(eth0, 3, SILENT, 253);
	add_connections(eth0, 20, ANSWERED, 254);
}

/* Its clients that never arrive are not checked. */
CASE(busy_server_has_dead_peers, "peer-silent", ANSWER_NOT_CHECKED, "clear")
{
	add_connections(eth0, 12, SILENT, 254);
	add_connections(eth0, 100, ANSWERED, 254);
	accept_them();
}

CASE(peers_have_shut_their_windows, "peer-silent", ANSWER_OK, "clear")
{
	add_connections(eth0, 3, SILENT, 254);
	vec_each(socket, &host->inet.all)
		socket->tcp->snd_wnd = 0;
}

CASE(idle_server_has_dead_peers, "peer-silent", ANSWER_SUSPECT, "unknown")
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

CASE(dead_nic_is_no_failed_neighbour_and_no_silent_peer, "peer-silent", ANSWER_FAULT,
     "fault: tx-not-completing eth0 0")
{
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 20 * SECOND);
	build_gateway_has_failed();
	add_connections(eth0, 3, SILENT, 254);
	add_connections(add_container(), 3, SILENT, 1);
}

static void connect_in_vain(unsigned count)
{
	add_to_one_peer(eth0, count);
	for (struct inet_socket *socket = vec_last(&host->inet.all); count--; socket--) {
		socket->state = SOCKET_SYN_SENT;
		socket->tcp->snd_wnd = 0;
	}
}

static void add_time_wait(uint64_t closed_for)
{
	*vec_push(SCOPE, &host->inet.all) = (struct inet_socket){ .net = eth0->net,
								  .is_tcp = true,
								  .state = SOCKET_TIME_WAIT,
								  .kind = SOCKET_WAITING,
								  .src = ipv4(0, 1),
								  .dst = ipv4(0, 9),
								  .closed_for = closed_for };
}

CASE(new_connections_go_unanswered, "peer-silent", ANSWER_FAULT, "fault: peer-silent eth0 -")
{
	with_address(eth0, 0);
	add_time_wait(30 * SECOND);
	connect_in_vain(20);
}

CASE(one_peer_is_dead_while_short_connections_work, "peer-silent", ANSWER_FAULT,
     "partial: peer-silent eth0 -")
{
	with_address(eth0, 0);
	add_time_wait(SECOND / 2);
	connect_in_vain(20);
}

CASE(only_connection_is_unanswered, "peer-silent", ANSWER_SUSPECT, "unknown")
{
	add_to_one_peer(eth0, 1);
}

CASE(old_dead_peer_does_not_hide_an_outage, "peer-silent", ANSWER_FAULT,
     "fault: peer-silent eth0 -")
{
	add_to_one_peer(with_address(eth0, 0), 1);
	host->inet.all.items->tcp->retransmitting_for = host->inet.all.items->tcp->last_ack =
		600 * SECOND;
	host->inet.all.items->tcp->last_received = 600 * SECOND;
	add_time_wait(19 * SECOND);
	add_connections(eth0, 3, SILENT, 254);
}

CASE(host_cannot_reach_many_of_its_peers, "peer-silent", ANSWER_FAULT,
     "partial: peer-silent eth0 -")
{
	add_connections(eth0, 12, SILENT, 254);
	add_connections(eth0, 100, ANSWERED, 254);
}

static void block(unsigned count)
{
	add_to_one_peer(eth0, count);
	for (struct inet_socket *socket = vec_last(&host->inet.all); count--; socket--) {
		struct tcp_details *tcp = socket->tcp;

		socket->is_blocked_here = true;
		tcp->unacked = tcp->retrans_out = tcp->retransmits = 0;
		tcp->probes = 5;
		tcp->probing_for = 17 * SECOND;
		tcp->notsent = 100;
	}
}

static void add_hook(enum hook_kind kind)
{
	*vec_push(SCOPE, &host->hooks.all) = (struct hook){ kind, eth0->net, NULL };
}

CASE(probes_go_into_an_open_window, "blocked-here", ANSWER_FAULT, "fault: blocked-here eth0 -")
{
	block(4);
}

CASE(retransmissions_do_not_leave, "blocked-here", ANSWER_FAULT, "fault: blocked-here eth0 -")
{
	add_to_one_peer(eth0, 3);
	vec_each(socket, &host->inet.all)
		socket->tcp->retrans_out = 0;
}

/* Nothing is blamed on this host, though the built one has no routing table to follow it through.
 */
CASE(retransmissions_wait_for_arp, "blocked-here", ANSWER_NOT_CHECKED, "clear")
{
	build_only_connection_is_unanswered();
	host->inet.all.items->tcp->retrans_out = 0;
	host->inet.all.items->has_gateway = false;
	add_connections(eth0, 5, ANSWERED, 254);
	add_neighbour(5, NUD_FAILED, SECOND)->ip = ipv4(8, 5);
}

CASE(no_filter_and_no_socket, "blocked-here", ANSWER_OK, "clear")
{
	with_address(eth0, 0);
}

CASE(firewall_is_not_read, "blocked-here", ANSWER_NOT_CHECKED, "clear")
{
	add_hook(HOOK_NETFILTER);
}

TEST(rule_blocked_sends_do_not_blame_the_peer)
{
	host_boot(2, 0);
	with_address(eth0, 0);
	block(4);
	assert_string_equal(row(host_json(""), "findings.0", "hop"), "-");
	assert_has(row(host_json(""), "findings.0", "next"), "this host");
	assert_lacks(row(host_json(""), "findings.0", "next"), "peer");
	assert_lacks(row(host_json(""), "findings.0", "next"), "switch");
}

TEST(rule_clear_says_what_was_not_looked_at)
{
	host_boot(2, 0);
	assert_lacks(row(host_json(""), "", "sentence"), "firewall");
	add_hook(HOOK_NETFILTER);
	add_hook(HOOK_TC);
	add_hook(HOOK_XDP);
	add_hook(HOOK_OVS);
	assert_has(row(host_json(""), "", "sentence"),
		   "Not looked at: the firewall, tc, XDP, Open vSwitch");
}

TEST(rule_a_selector_that_picks_the_victim_makes_a_fault)
{
	host_boot(2, 0);
	add_connections(eth0, 5, ANSWERED, 254);
	add_to_one_peer(eth0, 2);
	add_full_socket("TCP", 'T', 5 * SECOND);
	assert_string_equal(table(host_json(""), "findings", "class reach"),
			    "app-not-reading program\npeer-silent peer\n");
	assert_true(starts_with(host_verdict(""), "partial"));
	assert_true(starts_with(host_verdict("dev=eth0"), "partial"));
	assert_true(starts_with(host_verdict("netns=host"), "partial"));
	assert_string_equal(host_verdict("pid=700"), "fault: app-not-reading eth0 -");
	assert_string_equal(host_verdict("port=5432"), "fault: peer-silent eth0 -");
	assert_string_equal(host_verdict("dst=10.0.8.5"), "fault: peer-silent eth0 -");
	vec_each(socket, &host->inet.all)
		socket->src = ipv4(0, 1);
	assert_string_equal(host_verdict("dst=10.0.9.1"), "clear");
	assert_has(host_text("port=9"), "no socket matches");
	assert_has(host_text("pid=9"), "pid=9 matches no task");
}

TEST(rule_an_outage_outranks_a_stopped_program)
{
	host_boot(2, 0);
	add_full_socket("TCP", 'T', 30 * DAY);
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 20 * SECOND);
	add_connections(eth0, 12, SILENT, 254);
	assert_string_equal(table(host_json(""), "findings", "class reach"),
			    "tx-not-completing device\napp-not-reading program\n");
}

TEST(rule_another_namespaces_nfqueue_explains_nothing_here)
{
	host_boot(2, 0);
	build_all_transfers_are_unanswered();
	*vec_push(SCOPE, &host->nfqueues.all) =
		(struct nfqueue){ .net = add_container()->net,
				  .queued = 1024,
				  .most = 1024,
				  .holders = held_by('T', 20 * SECOND) };
	assert_string_equal(table(host_json(""), "findings", "class reach waiting_connections"),
			    "peer-silent host 3\napp-not-reading service -\n");
}

BOUNDARY(failed_attempts, "clear", "fault: peer-silent eth0 -")
{
	build_all_transfers_are_unanswered();
	vec_each(socket, &host->inet.all)
		socket->tcp->retransmits = (uint8_t)value;
}

BOUNDARY(unanswered_for, "clear", "fault: peer-silent eth0 -")
{
	build_all_transfers_are_unanswered();
	vec_each(socket, &host->inet.all)
		socket->tcp->retransmitting_for = value;
}

BOUNDARY(connections_to_stuck_peer, "clear + note", "partial: peer-silent eth0 -")
{
	add_connections(eth0, 5, ANSWERED, 254);
	add_to_one_peer(eth0, (unsigned)value);
}

BOUNDARY(few_connections, "clear + note", "fault: peer-silent eth0 -")
{
	add_connections(eth0, (unsigned)value, SILENT, 253);
	add_connections(eth0, 100, ANSWERED, 254);
}

BOUNDARY(idle_per_silent, "fault: peer-silent eth0 -", "unknown + note")
{
	build_all_transfers_are_unanswered();
	add_connections(eth0, 3 * (unsigned)value, IDLE, 254);
}

BOUNDARY(still_wanted, "fault: neighbour-failed eth0 -", "clear")
{
	add_neighbour(254, NUD_FAILED, value)->used_age = value;
}

BOUNDARY(scanned_addresses, "fault: neighbour-failed eth0 -", "unknown")
{
	for (uint8_t i = 0; i < (uint8_t)value; i++)
		add_neighbour(2 + i, NUD_FAILED, SECOND);
}
