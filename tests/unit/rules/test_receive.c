// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about resets, the RTNL, receiving, sockets and drops. */
#include "rules/cases.h"

static void hold_rtnl(const char *function, uint64_t seconds)
{
	host->rtnl.locked = known(1);
	host->rtnl.owner = task_named(800, "kworker/0:1");
	host->rtnl.owner.state = 'D';
	host->rtnl.owner.idle_for = seconds * SECOND;
	host->rtnl.device = eth0;
	*vec_push(&kernel->scope, &host->rtnl.functions) = function;
}

CASE(reset_sleeps_under_the_rtnl, "reset-stuck", ANSWER_FAULT, "fault: reset-stuck eth0 -")
{
	hold_rtnl("acme_reinit_locked", 60);
}

CASE(napi_disable_waits_for_ever, "reset-stuck", ANSWER_FAULT, "fault: reset-stuck eth0 -")
{
	claim_napi(1);
	napi_of(1)->being_disabled = true;
	hold_rtnl("napi_disable", 0);
}

CASE(resets_do_not_help, "reset-stuck", ANSWER_FAULT, "fault: reset-stuck eth0 1")
{
	for (unsigned ago = 31; ago < 40; ago -= 10) {
		log_watchdog(AGO(ago), 1);
		log_at(AGO(ago) + MS, NIC_PREFIX "Reset adapter");
	}
}

CASE(close_has_just_begun, "reset-stuck", ANSWER_OK, "clear")
{
	hold_rtnl("acme_close", 0);
}

CASE(reset_is_under_way, "reset-stuck", ANSWER_SUSPECT, "unknown")
{
	eth0->hardware.resetting = true;
	*vec_push(&kernel->scope, &eth0->hardware.flags) = "ACME_RESETTING";
}

TEST(rule_a_semaphores_down_is_no_reset)
{
	host_boot(2, 0);
	hold_rtnl("rwsem_down_write_slowpath", 6);
	assert_string_equal(host_verdict(""), "clear");
	assert_has(table(host_json(""), "notes", ""), "RTNL");
}

static void wait_for_rtnl(int32_t pid, uint64_t seconds)
{
	*vec_push(&kernel->scope, &host->rtnl.waiters) = task_named(pid, "ip");
	vec_last(&host->rtnl.waiters)->idle_for = seconds * SECOND;
}

CASE(rtnl_holder_sleeps, "rtnl-stuck", ANSWER_FAULT, "fault: rtnl-stuck - -")
{
	hold_rtnl("handle_userfault", 6);
	wait_for_rtnl(901, 5);
	wait_for_rtnl(902, 4);
}

CASE(rtnl_is_busy, "rtnl-stuck", ANSWER_OK, "clear")
{
	hold_rtnl("synchronize_rcu", 0);
	wait_for_rtnl(901, 0);
}

CASE(rtnl_is_held_for_two_seconds, "rtnl-stuck", ANSWER_SUSPECT, "unknown")
{
	hold_rtnl("acme_fw_command", 2);
	wait_for_rtnl(901, 1);
}

TEST(rule_rtnl_names_its_holder_its_stack_and_its_waiters)
{
	host_boot(2, 0);
	build_rtnl_holder_sleeps();
	assert_string_equal(row(host_json(""), "findings.0", "pid comm duration_ns"),
			    "800 kworker/0:1 6000000000");
	assert_has(table(host_json(""), "findings.0.evidence", ""), "handle_userfault");
	assert_has(table(host_json(""), "findings.0.evidence", ""),
		   "2 tasks are waiting: 901:ip (5.0 s), 902:ip (4.0 s)");
}

/* 100 packets in a second, then 4 s of quiet. */
static void fall_silent(void)
{
	for (uint64_t i = 0; i < 100; i++)
		poll_at(AGO(5) + i * 10 * MS, 1, 1, 0, 1);
}

CASE(ring_has_no_buffer, "rx-stalled", ANSWER_FAULT, "fault: rx-stalled eth0 1")
{
	add_ring(false, 1, 0, 0);
}

CASE(recorder_dates_the_missed_frames, "rx-stalled", ANSWER_FAULT, "fault: rx-stalled eth0 -")
{
	use_recorder();
	trace_lightly();
	mark_at(AGO(5.5), "counters", "rx_packets=900(+250)");
	for (unsigned i = 0; i < 5; i++)
		mark_at(AGO(4.5 - i), "counters",
			text_of("rx_missed_errors=%u(+250)", 750 + 250 * i));
}

CASE(frames_are_missed_under_load, "rx-stalled", ANSWER_OK, "clear")
{
	use_recorder();
	for (unsigned i = 0; i < 5; i++)
		mark_at(AGO(4.5 - i), "counters", "rx_packets=900(+250) rx_missed_errors=500(+3)");
}

CASE(refill_fails_and_the_device_falls_silent, "rx-stalled", ANSWER_FAULT,
     "fault: rx-stalled eth0 -")
{
	fall_silent();
	log_at(AGO(4), "swapper/1: page allocation failure: order:0, mode:0x820(GFP_ATOMIC)");
	log_at(AGO(4), " page_pool_alloc_pages+0x55/0x80");
	log_at(AGO(4), " acme_poll+0x1b2/0x3d0 [acme]");
}

CASE(some_process_fails_to_allocate, "rx-stalled", ANSWER_OK, "clear")
{
	fall_silent();
	log_at(AGO(4), "java: page allocation failure: order:4, mode:0x40cc0(GFP_KERNEL)");
	log_at(AGO(4), " ? acme_poll+0x1b2/0x3d0 [acme]");
	log_at(AGO(4), " filemap_fault+0x55/0x80");
}

CASE(silence_and_missed_frames_of_no_date, "rx-stalled", ANSWER_SUSPECT, "unknown")
{
	fall_silent();
	eth0->hardware.rx_missed = known(500);
}

CASE(silence_beside_a_ring_with_room, "rx-stalled", ANSWER_OK, "clear")
{
	fall_silent();
	eth0->hardware.rx_missed = known(500);
	add_ring(false, 1, 255, 0);
}

TEST(rule_a_device_that_was_filtered_out_is_not_checked)
{
	host_boot(2, 0);
	fake_filter(kernel, "netif_receive_skb", "name == \"eth7\"");
	fake_filter(kernel, "napi_poll", "dev_name == \"eth7\"");
	fake_filter(kernel, "irq_handler_entry", "irq == 7");
	event_at(AGO(1), 0, "netif_receive_skb 0xa000 eth7 100");
	assert_string_equal(host_verdict("dev=eth0"), "clear");
	assert_string_equal(table(host_json("dev=eth0"), "not_checked", ""),
			    "rx-stalled\nirq-storm\n");
}

TEST(rule_a_containers_silence_is_not_the_nics)
{
	host_boot(2, 0);
	add_container();
	eth0->hardware.rx_missed = known(500);
	for (uint64_t i = 0; i < 100; i++)
		cross_veth_at(AGO(5) + i * 10 * MS, 1, false);
	assert_string_equal(host_verdict(""), "clear");
}

CASE(reader_is_stopped, "app-not-reading", ANSWER_FAULT, "partial: app-not-reading eth0 -")
{
	add_full_socket("TCP", 'T', 5 * SECOND);
}

CASE(udp_reader_sleeps, "app-not-reading", ANSWER_FAULT, "partial: app-not-reading eth0 -")
{
	add_full_socket("UDP", 'S', 30 * SECOND)->drops = known(900);
}

CASE(pager_holds_a_tcp_reader_up, "app-not-reading", ANSWER_OK, "clear")
{
	add_full_socket("TCP", 'S', 3 * SECOND);
}

CASE(reader_is_not_among_the_tasks, "app-not-reading", ANSWER_SUSPECT, "unknown")
{
	add_full_socket("UDP", 'T', 5 * SECOND)->holders.count = 0;
}

CASE(sockets_cannot_be_listed, "app-not-reading", ANSWER_NOT_CHECKED, "clear")
{
	host->inet.table.known = false;
}

/* For 2 s, every packet that is queued on the device is dropped. */
static void drop_in_qdisc(struct net_device *device, const char *kind)
{
	device->is_noqueue = false;
	device->queues.items->qdisc.kind = kind;
	device->queues.items->qdisc.drops.value += 1000000;
	for (uint64_t time = AGO(2); time < NOW; time += 10 * MS) {
		event_at(time, 1, "net_dev_queue 0x7000 %s 1000", device->name);
		event_at(time + 10, 1, "kfree_skb 0x7000 QDISC_DROP 0x1234");
	}
}

CASE(qdisc_overflows, "drops", ANSWER_FAULT, "fault: drops eth1 0")
{
	drop_in_qdisc(add_nic("eth1", "0000:02:00.0", 1), "pfifo");
}

CASE(qdisc_drops_on_purpose, "drops", ANSWER_OK, "clear")
{
	drop_in_qdisc(add_nic("eth1", "0000:02:00.0", 1), "fq_codel");
}

CASE(drops_need_a_trace, "drops", ANSWER_NOT_CHECKED, "clear")
{
	txq(1)->qdisc.drops = known(5000);
}

TEST(rule_drops_of_a_vlan_fold_under_the_nic_below_its_bond)
{
	host_boot(2, 0);
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 30 * SECOND);
	drop_in_qdisc(add_upper("vlan7", "vlan", add_upper("bond0", "bond", eth0)), "pfifo");
	assert_string_equal(host_verdict(""), "fault: tx-not-completing eth0 0");
	assert_string_equal(table(host_json(""), "findings.0.consequences", "class dev"),
			    "drops vlan7\n");
	assert_string_equal(host_verdict("dev=bond0"), "fault: tx-not-completing eth0 0");
	assert_string_equal(host_verdict("dev=lo"), "clear");
}

BOUNDARY(slow_close, "clear + note", "fault: reset-stuck eth0 - + note")
{
	hold_rtnl("acme_close", 0);
	host->rtnl.owner.idle_for = value;
}

BOUNDARY(slow_reset, "unknown", "fault: reset-stuck eth0 -")
{
	build_reset_is_under_way();
	log_at(NOW - value, NIC_PREFIX "Reset adapter");
	txq(0)->trans_start_age = txq(1)->trans_start_age = DAY;
}

BOUNDARY(held_with_waiters, "unknown", "fault: rtnl-stuck - -")
{
	build_rtnl_is_held_for_two_seconds();
	host->rtnl.owner.idle_for = value;
}

BOUNDARY(held_alone, "clear + note", "fault: rtnl-stuck - -")
{
	hold_rtnl("handle_userfault", 0);
	host->rtnl.owner.idle_for = value;
}

BOUNDARY(busy_packets, "clear", "unknown")
{
	for (uint64_t i = 0; i < value; i++)
		poll_at(AGO(5) + i * 10 * MS, 1, 1, 0, 1);
	eth0->hardware.rx_missed = known(500);
}

BOUNDARY(counter_period, "fault: rx-stalled eth0 -", "clear")
{
	use_recorder();
	mark_at(AGO(1) - value, "counters", "rx_missed_errors=500(+250)");
	mark_at(AGO(1), "counters", "rx_missed_errors=750(+250)");
}

BOUNDARY(reader_sleeps, "clear + note", "partial: app-not-reading eth0 -")
{
	add_full_socket("UDP", 'S', value);
}

BOUNDARY(drops_noted, "clear", "clear + note")
{
	txq(1)->qdisc.drops = known(value);
}

CASE(one_thread_runs_and_another_may_be_deadlocked, "app-not-reading", ANSWER_SUSPECT, "unknown")
{
	struct inet_socket *socket = add_full_socket("UDP", 'S', 30 * SECOND);
	struct process *process = (struct process *)socket->holders.items->process;

	socket->drops = known(900);
	*vec_push(&kernel->scope, &process->threads) = task_named(701, "timer");
	vec_last(&process->threads)->idle_for = 10 * MS;
}

TEST(rule_a_reader_that_waits_for_its_disk_says_so)
{
	host_boot(2, 0);

	struct process *process =
		(struct process *)add_full_socket("TCP", 'D', 30 * SECOND)->holders.items->process;

	*vec_push(&kernel->scope, &process->blocked_in) = "vfs_write";
	assert_has(row(host_json(""), "findings.0", "summary"), "blocked on its file system");
	assert_lacks(row(host_json(""), "", "headline"), "eth0");
}
