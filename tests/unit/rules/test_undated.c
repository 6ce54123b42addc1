// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about packets that nothing dates, XDP, and failures that a driver got over. */
#include "rules/cases.h"

#define TX "tx-not-completing"
#define APP "app-not-reading"

static struct ring *send_slowly(uint64_t descriptors)
{
	txq(1)->bytes_in_flight = known(100 * descriptors);
	txq(1)->trans_start_age = 200 * MS;
	return add_ring(true, 1, descriptors, 0);
}

BOUNDARY(unfinished_descriptors, "clear", "fault: " TX " eth0 1")
{
	send_slowly(value);
}

CASE(slow_sender_on_a_dead_queue, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	send_slowly(40);
}

CASE(emulated_device_stops_with_its_guest, TX, ANSWER_NOT_CHECKED, "clear")
{
	send_slowly(40);
	host->dump.kind = DUMP_HYPERVISOR;
	eth0->has_virtual_vendor = true;
}

CASE(panic_may_cut_off_the_backend, TX, ANSWER_NOT_CHECKED, "clear")
{
	send_slowly(40);
	eth0->hardware.traits = HAS_BACKEND;
}

CASE(sender_has_yet_to_ring_the_doorbell, TX, ANSWER_NOT_CHECKED, "clear")
{
	send_slowly(40);
	txq(1)->lock_owner = 1;
}

CASE(device_has_finished_one_descriptor, TX, ANSWER_NOT_CHECKED, "clear")
{
	send_slowly(40)->done = known(1);
}

TEST(rule_a_silent_reset_does_not_end_a_stall)
{
	host_boot(2, 0);
	log_watchdog(AGO(12), 1);
	send_slowly(40);
	txq(1)->bql_completed = known(0);
	assert_string_equal(host_verdict(""), "fault: " TX " eth0 1");
	assert_string_equal(row(host_json(""), "findings.0", "duration_ns"), "17000000000");
}

CASE(xdp_sends_on_an_idle_queue_of_the_stack, TX, ANSWER_NOT_CHECKED, "clear")
{
	send_slowly(3);
	txq(1)->trans_start_age = 30 * SECOND;
	eth0->has_xdp = true;
}

static void add_xdp_ring(uint64_t outstanding, uint64_t done)
{
	struct ring *ring = add_ring(true, 0, outstanding, done);

	ring->queue = NO_INDEX;
	ring->for_xdp = eth0->has_xdp = true;
}

CASE(stack_queue_hangs_beside_an_xdp_ring, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	send_slowly(3);
	txq(1)->trans_start_age = 30 * SECOND;
	add_xdp_ring(0, 0);
}

CASE(xdp_ring_is_dead, TX, ANSWER_FAULT, "fault: " TX " eth0 -")
{
	add_xdp_ring(255, 0);
}

CASE(xdp_ring_waits_to_be_cleaned, TX, ANSWER_OK, "clear")
{
	add_xdp_ring(255, 255);
}

CASE(xdp_ring_has_a_few_frames, TX, ANSWER_NOT_CHECKED, "clear")
{
	add_xdp_ring(3, 0);
}

static void hold_datagrams(uint64_t idle_for)
{
	drop_bql();
	vec_each(queue, &eth0->queues)
		queue->trans_start_age = idle_for;
	*vec_push(&kernel->scope, &host->inet.all) = (struct inet_socket){
		.net = eth0->net, .sport = 514, .send_q = 2304, .device = eth0
	};
}

CASE(no_bql_and_a_socket_that_is_still_charged, TX, ANSWER_SUSPECT, "unknown")
{
	hold_datagrams(20 * SECOND);
}

CASE(no_bql_and_a_socket_that_has_just_sent, TX, ANSWER_NOT_CHECKED, "clear")
{
	hold_datagrams(MS);
}

static bool is_checked_after(uint64_t idle_for, enum health health, uint8_t neighbour_state)
{
	host_boot(1, 0);
	drop_bql();
	txq(0)->trans_start_age = idle_for;
	add_connections(eth0, 1, health, 2);
	*vec_push(&kernel->scope, &host->neighbours.all) = (struct neighbour){
		.device = eth0, .state = neighbour_state, .confirmed_age = 9 * SECOND
	};
	assert_string_equal(host_verdict(""), "clear");
	return !strstr(table(host_json(""), "not_checked", ""), TX);
}

TEST(rule_no_bql_and_an_answer_to_the_last_send)
{
	assert_true(is_checked_after(200 * MS, ANSWERED, NUD_STALE));
	assert_true(is_checked_after(9 * SECOND, IDLE, NUD_REACHABLE));
	assert_false(is_checked_after(9 * SECOND, IDLE, NUD_STALE));
	assert_false(is_checked_after(SECOND, IDLE, NUD_REACHABLE));
}

TEST(rule_no_bql_and_an_answer_through_a_tunnel)
{
	host_boot(1, 0);
	drop_bql();
	txq(0)->trans_start_age = 200 * MS;

	struct net_device *tunnel = add_upper("wg0", "wireguard", eth0);

	tunnel->lowers.count = eth0->uppers.count = 0;
	add_connections(tunnel, 1, ANSWERED, 2);
	assert_null(strstr(table(host_json(""), "not_checked", ""), TX));
	add_nic("eth1", "0000:02:00.0", 1);
	assert_non_null(strstr(table(host_json(""), "not_checked", ""), TX));
}

static struct xdp_socket *add_xdp_socket(uint32_t unread, uint32_t buffers, char state,
					 uint64_t idle_for)
{
	*vec_push(&kernel->scope, &host->xdp_sockets.all) =
		(struct xdp_socket){ .device = eth0,
				     .queue = 1,
				     .rx = { 64, unread },
				     .fill = { 128, buffers },
				     .completion = { 64, 0 },
				     .dropped = 17,
				     .holders = held_by(state, idle_for) };
	return vec_last(&host->xdp_sockets.all);
}

CASE(xdp_socket_is_full, APP, ANSWER_FAULT, "fault: " APP " eth0 -")
{
	add_xdp_socket(64, 64, 'T', 20 * SECOND);
}

CASE(xdp_socket_has_no_buffers, APP, ANSWER_FAULT, "fault: " APP " eth0 -")
{
	add_xdp_socket(0, 0, 'S', 60 * SECOND);
}

CASE(xdp_socket_cannot_complete_its_sends, APP, ANSWER_FAULT, "fault: " APP " eth0 -")
{
	struct xdp_socket *socket = add_xdp_socket(0, 128, 'T', 20 * SECOND);

	socket->completion.used = 64;
	socket->tx = (struct xsk_ring){ 64, 5 };
}

CASE(xdp_socket_is_full_while_its_reader_runs, APP, ANSWER_SUSPECT, "unknown")
{
	add_xdp_socket(64, 64, 'R', MS);
}

CASE(driver_holds_all_buffers_of_an_xdp_socket, APP, ANSWER_OK, "clear")
{
	add_xdp_socket(0, 0, 'S', 60 * SECOND)->zero_copy = true;
	add_ring(false, 1, 128, 0);
}

static const char *verdict_after_old_failure(bool tells_failure, uint64_t stalled_for)
{
	host_boot(2, 0);
	log_at(NOW - 20 * DAY, NIC_PREFIX "AER: can't recover");
	eth0->hardware.tells_failure = tells_failure;
	stop_queue(1, QUEUE_STACK_XOFF, 3000, stalled_for);
	return host_verdict("");
}

TEST(rule_a_drivers_flags_outrank_an_old_failure)
{
	assert_string_equal(verdict_after_old_failure(true, 9 * SECOND), "fault: " TX " eth0 1");
	assert_has(verdict_after_old_failure(false, 9 * SECOND), "fault: device-lost eth0");
	assert_has(verdict_after_old_failure(true, 20 * DAY), "fault: device-lost eth0");
}
