// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules that must tell whether anyone is hurt, where no queue is full and no link has failed.
 */
#include "rules/cases.h"

#define SCOPE (&kernel->scope)

static struct inet_socket *add_unread(const char *protocol, char state, uint64_t idle_for)
{
	struct inet_socket *socket = add_full_socket(protocol, state, idle_for);

	socket->is_full = false;
	socket->recv_q = socket->rmem = 300;
	return socket;
}

CASE(stopped_server_has_a_few_datagrams, "app-not-reading", ANSWER_FAULT,
     "partial: app-not-reading eth0 -")
{
	add_unread("UDP", 'T', 8 * SECOND);
}

CASE(sleeping_server_has_a_few_datagrams, "app-not-reading", ANSWER_OK, "clear")
{
	add_unread("UDP", 'S', DAY);
}

CASE(debugger_has_just_stopped_a_server, "app-not-reading", ANSWER_OK, "clear")
{
	add_unread("UDP", 'T', 2 * SECOND);
}

CASE(stopped_client_has_an_answer, "app-not-reading", ANSWER_OK, "clear")
{
	add_unread("UDP", 'T', DAY)->dport = 53;
}

static void add_unaccepted(char state, uint32_t count, uint64_t age)
{
	struct inet_socket *listener = add_unread("TCP", state, age);

	listener->state = SOCKET_LISTEN;
	listener->recv_q = count;
	listener->send_q = 4096;
	listener->tcp = scope_new(SCOPE, struct tcp_details);
	listener->tcp->oldest_unaccepted = age;
}

CASE(stopped_server_has_room_for_more_clients, "app-not-reading", ANSWER_FAULT,
     "fault: app-not-reading - -")
{
	add_unaccepted('T', 1, 8 * SECOND);
}

CASE(sleeping_server_leaves_clients_waiting, "app-not-reading", ANSWER_SUSPECT, "unknown")
{
	add_unaccepted('S', 5, 8 * SECOND);
}

CASE(port_is_only_held_and_was_scanned, "app-not-reading", ANSWER_NOT_CHECKED, "clear")
{
	add_unaccepted('S', 5, 30 * DAY);
}

static void set_down(struct net_device *device)
{
	device->up = device->carrier = known(0);
	device->link.carrier_ups = known(1);
	device->link.counters[LINK_TX_PACKETS] = known(5000);
}

TEST(rule_the_only_nic_is_set_down_under_its_connections)
{
	host_boot(2, 0);
	add_connections(with_address(eth0, 0), 3, SILENT, 254);
	vec_each(socket, &host->inet.all)
		socket->src = ipv4(0, 1);
	set_down(eth0);
	assert_string_equal(host_verdict(""), "fault: link-down eth0 -");
}

TEST(rule_the_only_nic_is_set_down_and_nothing_shows_a_user)
{
	host_boot(2, 0);
	set_down(with_address(eth0, 0));
	assert_string_equal(host_verdict(""), "clear");
	assert_non_null(strstr(host_text(""), "eth0, which is set down"));
}

CASE(second_nic_is_set_down, "link-down", ANSWER_OK, "clear")
{
	set_down(with_address(add_nic("eth1", "0000:02:00.0", 1), 1));
}

static void add_neighbour(struct ip_address address, uint8_t state, uint64_t age)
{
	*vec_push(SCOPE, &host->neighbours.all) =
		(struct neighbour){ .device = eth0,
				    .ip = address,
				    .state = state,
				    .updated_age = age,
				    .used_age = 10 * MS,
				    .confirmed_age = age,
				    .created_age = age,
				    .has_answered = state == NUD_REACHABLE };
}

CASE(dead_host_beside_a_live_one_of_the_other_version, "neighbour-failed", ANSWER_FAULT, "clear")
{
	add_neighbour(ipv4(0, 99), NUD_FAILED, 20 * SECOND);
	add_neighbour((struct ip_address){ 6, { 0xfd, [15] = 2 } }, NUD_REACHABLE, 5 * SECOND);
}

CASE(peers_are_heard_but_acknowledge_nothing, "peer-silent", ANSWER_FAULT,
     "fault: peer-silent eth0 -")
{
	add_connections(eth0, 12, SILENT, 254);
	vec_each(socket, &host->inet.all) {
		socket->tcp->last_ack = 500 * MS;
		socket->tcp->backoff = socket->tcp->retransmits;
		socket->tcp->rto = 200 * MS << socket->tcp->backoff;
	}
}

CASE(long_rto_has_run_out_once, "peer-silent", ANSWER_FAULT, "fault: peer-silent eth0 -")
{
	add_connections(eth0, 12, SILENT, 254);
	vec_each(socket, &host->inet.all) {
		socket->tcp->retransmits = socket->tcp->backoff = 1;
		socket->tcp->retransmitting_for = 7 * SECOND;
		socket->tcp->rto = 9 * SECOND;
	}
}

/* Twelve connections have waited for 17 s, and their peers still repeat their own segments. */
static void lose_what_is_sent(void)
{
	host_boot(2, 0);
	add_connections(eth0, 12, SILENT, 254);
	vec_each(socket, &host->inet.all) {
		socket->tcp->last_ack = 500 * MS;
		socket->tcp->backoff = socket->tcp->retransmits;
		socket->tcp->rto = 20 * SECOND;
	}
}

TEST(rule_a_nic_whose_peers_are_heard_has_not_stopped_receiving)
{
	lose_what_is_sent();
	assert_non_null(strstr(host_text(""), "its peer is still heard"));
	assert_null(strstr(host_text(""), "stopped receiving"));
	vec_each(socket, &host->inet.all)
		socket->tcp->last_ack = 18 * SECOND;
	assert_non_null(strstr(host_text(""), "stopped receiving"));
}

static const char *verdict_with_permanent_gateway(uint64_t age, unsigned answered)
{
	lose_what_is_sent();
	add_connections(eth0, answered, ANSWERED, 254);
	add_neighbour(ipv4(0, 254), NUD_PERMANENT, age);
	vec_last(&host->neighbours.all)->is_default_gateway = true;
	return host_verdict("");
}

TEST(rule_a_permanent_gateway_is_blamed_only_for_a_silence_that_began_with_it)
{
	assert_string_equal(verdict_with_permanent_gateway(18 * SECOND, 0),
			    "fault: neighbour-failed eth0 -");
	assert_string_equal(verdict_with_permanent_gateway(DAY, 0), "fault: peer-silent eth0 -");
	assert_string_equal(verdict_with_permanent_gateway(5 * SECOND, 0),
			    "fault: peer-silent eth0 -");
	assert_string_equal(verdict_with_permanent_gateway(18 * SECOND, 1),
			    "fault: peer-silent eth0 -");
}
