// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about shared limits and the queues that programs read. */
#include "rules/cases.h"

#define SCOPE (&kernel->scope)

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

CASE(tcp_memory_is_used_up, "limit-reached", ANSWER_FAULT, "fault: limit-reached - -")
{
	add_limit(LIMIT_TCP_MEMORY, "tcp_mem", 2047);
	add_connections(eth0, 3, SILENT, 254);
}

CASE(only_the_log_tells_of_conntrack, "limit-reached", ANSWER_FAULT, "fault: limit-reached - -")
{
	log_at(AGO(2), "nf_conntrack: table full, dropping packet");
}

CASE(backlog_is_full, "limit-reached", ANSWER_FAULT, "fault: limit-reached - -")
{
	cpu_of(1)->backlog = known(1001);
	cpu_of(1)->dropped = known(5000);
}

CASE(trace_shows_a_full_neighbour_table, "limit-reached", ANSWER_FAULT, "fault: limit-reached - -")
{
	for (uint64_t time = AGO(2); time < NOW; time += 10 * MS)
		event_at(time, 1, "kfree_skb 0x7000 NEIGH_CREATEFAIL 0x1234");
}

CASE(ports_in_time_wait_are_reused, "limit-reached", ANSWER_OK, "clear")
{
	struct limit *ports = add_limit(LIMIT_PORTS_TO_PEER, "ip_local_port_range", 1000);

	ports->in_time_wait = 900;
	ports->reusable = 900;
}

CASE(conntrack_needs_its_types, "limit-reached", ANSWER_NOT_CHECKED, "clear")
{
	struct limit *limit = add_limit(LIMIT_CONNTRACK, "nf_conntrack_max", 0);

	limit->used = UNKNOWN;
	limit->problem = "try `mod -s nf_conntrack`";
}

static void add_listener(struct holders holders, uint64_t oldest)
{
	struct tcp_details *tcp = scope_new(SCOPE, struct tcp_details);

	tcp->oldest_unaccepted = oldest;
	*vec_push(SCOPE, &host->inet.all) = (struct inet_socket){ .is_tcp = true,
								  .net = eth0->net,
								  .state = SOCKET_LISTEN,
								  .sport = 80,
								  .recv_q = 129,
								  .send_q = 128,
								  .is_full = true,
								  .holders = holders,
								  .tcp = tcp };
}

CASE(server_runs_and_accepts_nothing, "app-not-reading", ANSWER_FAULT, "fault: app-not-reading - -")
{
	add_listener(held_by('S', MS), 40 * SECOND);
}

CASE(local_clients_of_a_full_listener_are_no_silent_peers, "app-not-reading", ANSWER_FAULT,
     "fault: app-not-reading - -")
{
	add_connections(with_address(eth0, 0), 3, SILENT, 254);
	vec_each(socket, &host->inet.all) {
		socket->dst = ipv4(0, 1);
		socket->dport = 80;
	}
	add_listener(held_by('T', 20 * SECOND), 20 * SECOND);
}

CASE(server_is_behind_for_a_moment, "app-not-reading", ANSWER_OK, "clear")
{
	add_listener(held_by('R', 0), 30 * MS);
}

CASE(guest_takes_nothing_from_its_tap, "app-not-reading", ANSWER_FAULT,
     "partial: app-not-reading vnet0 -")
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

CASE(inspector_is_stopped, "app-not-reading", ANSWER_FAULT, "fault: app-not-reading - -")
{
	*vec_push(SCOPE, &host->nfqueues.all) = (struct nfqueue){
		.queued = 1024, .most = 1024, .holders = held_by('T', 20 * SECOND)
	};
	log_at(AGO(10), "nfnetlink_queue: nf_queue: full at 1024 entries, dropping packets(s)");
	add_connections(eth0, 3, SILENT, 254);
}

CASE(one_process_is_one_finding, "app-not-reading", ANSWER_FAULT, "partial: app-not-reading eth0 -")
{
	for (unsigned i = 0; i < 5; i++)
		add_full_socket("TCP", 'T', 5 * SECOND);
}

BOUNDARY(nearly_full, "clear + note", "unknown")
{
	struct limit *limit = add_limit(LIMIT_CONNTRACK, "nf_conntrack_max", 10 * value);

	*vec_push(SCOPE, &limit->failures) = (struct counter){ "drop", known(5) };
}

BOUNDARY(worth_a_note, "clear", "clear + note")
{
	add_limit(LIMIT_TCP_MEMORY, "tcp_mem", 10 * value);
}

BOUNDARY(report_gap, "fault: limit-reached - -", "fault: limit-reached - -; limit-reached - -")
{
	log_at(AGO(600) - value, "nf_conntrack: table full, dropping packet");
	log_at(AGO(600), "nf_conntrack: table full, dropping packet");
}

BOUNDARY(backlog_drops, "clear", "unknown + note")
{
	host->now = host->panic_began = host->dump.stopped_at = 600 * SECOND;
	cpu_of(1)->dropped = known(value);
}

BOUNDARY(reader_lags, "unknown", "fault: app-not-reading - -")
{
	add_listener(held_by('S', MS), value);
}

CASE(conntrack_makes_room_for_each_flow, "limit-reached", ANSWER_OK, "clear")
{
	struct limit *limit = add_limit(LIMIT_CONNTRACK, "nf_conntrack_max", 1000);

	*vec_push(SCOPE, &limit->failures) = (struct counter){ "early_drop", known(5000) };
}

CASE(ports_in_time_wait_have_no_timestamps, "limit-reached", ANSWER_FAULT,
     "fault: limit-reached - -")
{
	add_limit(LIMIT_PORTS_TO_PEER, "ip_local_port_range", 1000)->in_time_wait = 1000;
}

CASE(sockets_use_up_a_cgroup, "limit-reached", ANSWER_FAULT, "partial: limit-reached - -")
{
	add_limit(LIMIT_MEMCG, "memory.max", 990)->top_user = held_by('S', MS).items->process;
}

CASE(inspectors_socket_is_full_just_below_its_limit, "app-not-reading", ANSWER_FAULT,
     "fault: app-not-reading - -")
{
	*vec_push(SCOPE, &host->nfqueues.all) =
		(struct nfqueue){ .queued = 214,
				  .most = 1024,
				  .unread = known(212480),
				  .rcvbuf = known(212992),
				  .user_dropped = 90,
				  .holders = held_by('S', 20 * SECOND) };
}
