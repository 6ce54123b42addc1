// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about transmit queues. */
#include "rules/cases.h"

#define TX "tx-not-completing"

/* Three packets stay in the driver, which refreshes trans_start. */
static void hang_in_trace(int32_t queue, double seconds)
{
	complete_at(AGO(seconds + 0.5), queue);
	for (uint64_t i = 0; i < 3; i++)
		send_at(AGO(seconds) + i * MS, (unsigned)queue, queue);
	stop_queue(queue, QUEUE_STACK_XOFF, 3000, 20 * MS);
}

CASE(old_trans_start, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
}

CASE(packets_stay_in_the_driver, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	hang_in_trace(1, 3);
}

CASE(packets_stay_while_another_cpu_wraps, TX, ANSWER_FAULT, "fault: " TX " eth0 0")
{
	hang_in_trace(0, 9);
	for (uint64_t i = 0; i < 70000; i++)
		event_at(AGO(0.1) + i, 1, "softirq_raise 1");
}

CASE(frees_were_overwritten_and_bql_is_empty, TX, ANSWER_OK, "clear")
{
	for (uint64_t i = 0; i < 3; i++)
		event_at(AGO(9) + i * MS + 100, 1, "consume_skb %" PRIu64,
			 send_at(AGO(9) + i * MS, 0, 0));
	for (uint64_t i = 0; i < 70000; i++)
		event_at(AGO(0.1) + i, 1, "softirq_raise 1");
}

CASE(stopped_for_a_moment, TX, ANSWER_NOT_CHECKED, "clear")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 2 * MS);
}

CASE(one_timeout_since_boot, TX, ANSWER_OK, "clear")
{
	txq(1)->timeouts = known(1);
}

CASE(driver_that_locks_itself_leaves_trans_start_old, TX, ANSWER_NOT_CHECKED, "clear")
{
	eth0->lltx = true;
	txq(1)->bytes_in_flight = known(3000);
	txq(1)->trans_start_age = DAY;
}

CASE(stopped_for_half_a_second, TX, ANSWER_SUSPECT, "unknown")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 500 * MS);
}

CASE(stopped_under_a_shaper_with_no_stamp, TX, ANSWER_SUSPECT, "unknown")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, NO_TIME);
	txq(1)->qdisc.kind = "tbf";
	for (uint64_t i = 0; i < 5; i++)
		event_at(AGO(5) + i * MS, 1, "net_dev_queue %" PRIu64 " eth0 1000", 0x5000 + i);
}

CASE(no_bql_no_ring_and_no_trace, TX, ANSWER_NOT_CHECKED, "clear")
{
	drop_bql();
}

CASE(no_bql_and_a_ring_that_needs_its_types, TX, ANSWER_SUSPECT, "unknown")
{
	drop_bql();
	eth0->hardware.rings_problem = "try `mod -s acme`";
}

CASE(no_bql_and_a_trace_of_completions, TX, ANSWER_OK, "clear")
{
	drop_bql();
	complete_at(AGO(3), 0);
	complete_at(AGO(2), 1);
}

CASE(no_bql_and_a_trace_of_sends_alone, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	drop_bql();
	complete_at(AGO(15), 0);
	complete_at(AGO(15), 1);
	for (uint64_t i = 0; i < 100; i++)
		send_at(AGO(14) + i * 100 * MS, 1, 1);
}

CASE(no_bql_and_a_ring_that_is_not_done, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	drop_bql();
	add_ring(true, 0, 0, 0);
	add_ring(true, 1, 100, 0);
	txq(1)->trans_start_age = 33 * SECOND;
}

CASE(old_slot_behind_a_fresh_trans_start, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	stop_queue(1, QUEUE_DRV_XOFF, 3000, 20 * MS);
	add_ring(true, 1, 3, 0)->oldest_age = 9 * SECOND;
}

CASE(ring_keeps_its_last_packets_unreported, TX, ANSWER_OK, "clear")
{
	add_ring(true, 1, 3, 0)->unreported = 3;
	txq(1)->bytes_in_flight = known(300);
	txq(1)->trans_start_age = 2 * SECOND;
}

CASE(lazy_driver_keeps_what_the_device_has_done, TX, ANSWER_OK, "clear")
{
	eth0->hardware.traits = LAZY_TX_CLEAN;
	vec_each(queue, &eth0->queues)
		add_ring(true, queue->index, 1, 1);
	txq(1)->trans_start_age = DAY;
}

TEST(burst_that_the_dump_may_have_finished_is_a_note)
{
	host_boot(1, 0);
	eth0->hardware.traits = LAZY_TX_CLEAN;
	add_ring(true, 0, 40, 40)->done_by_dump = true;
	txq(0)->trans_start_age = DAY;
	assert_has(host_text(""), "VERDICT  clear");
	assert_has(host_text(""), "eth0: a transmit ring has 40 finished descriptors");
}

CASE(watcher_saw_a_stall_in_a_light_trace, TX, ANSWER_FAULT, "fault: " TX " eth0 1")
{
	use_recorder();
	trace_lightly();
	mark_at(AGO(20), "stall", "queue=1 for_ms=3200");
}

CASE(hang_of_a_device_that_is_gone, TX, ANSWER_SUSPECT, "unknown")
{
	log_at(AGO(30), "NETDEV WATCHDOG: eth9 (other): transmit queue 0 timed out");
}

CASE(bql_counts_bytes_beside_an_empty_ring, "bql-leak", ANSWER_FAULT, "fault: bql-leak eth0 1")
{
	stop_queue(1, QUEUE_STACK_XOFF, 100000, 3 * SECOND);
	add_ring(true, 1, 0, 0);
}

CASE(bql_counts_bytes_after_the_last_completion, "bql-leak", ANSWER_FAULT, "fault: bql-leak eth0 1")
{
	complete_at(AGO(6), 1);
	for (uint64_t i = 0; i < 5; i++)
		event_at(AGO(5) + i * MS, 1, "net_dev_queue %" PRIu64 " eth0 1000", 0x5000 + i);
	stop_queue(1, QUEUE_STACK_XOFF, 100000, 6 * SECOND);
}

CASE(bql_throttles_a_busy_queue, "bql-leak", ANSWER_OK, "clear")
{
	stop_queue(1, QUEUE_STACK_XOFF, 100000, MS);
	add_ring(true, 1, 60, 0)->oldest_age = MS;
}

CASE(bql_alone_cannot_show_a_leak, "bql-leak", ANSWER_NOT_CHECKED, "fault: " TX " eth0 1")
{
	stop_queue(1, QUEUE_STACK_XOFF, 100000, 3 * SECOND);
}

CASE(stopped_with_nothing_in_flight, "queue-not-woken", ANSWER_FAULT,
     "fault: queue-not-woken eth0 1")
{
	stop_queue(1, QUEUE_DRV_XOFF, 0, 3 * SECOND);
}

CASE(stopped_for_lack_of_carrier, "queue-not-woken", ANSWER_OK, "clear")
{
	struct net_device *spare = add_nic("eth1", "0000:02:00.0", 1);

	spare->carrier = known(0);
	spare->queues.items->state = known(QUEUE_DRV_XOFF);
	spare->queues.items->trans_start_age = NO_TIME;
}

CASE(stopped_with_no_count_of_what_is_in_flight, "queue-not-woken", ANSWER_NOT_CHECKED,
     "fault: " TX " eth0 1")
{
	stop_queue(1, QUEUE_DRV_XOFF, 0, 3 * SECOND);
	drop_bql();
}

static void fill_qdisc(const char *kind, uint64_t idle_for)
{
	txq(1)->qdisc.kind = kind;
	txq(1)->qdisc.packets = known(1000);
	txq(1)->trans_start_age = idle_for;
}

CASE(idle_qdisc_with_packets, "qdisc-not-run", ANSWER_FAULT, "fault: qdisc-not-run eth0 1")
{
	fill_qdisc("pfifo_fast", 3 * SECOND);
}

CASE(shaper_holds_packets, "qdisc-not-run", ANSWER_OK, "clear")
{
	fill_qdisc("netem", 5 * SECOND);
}

CASE(scheduled_qdisc_sends_nothing, "qdisc-not-run", ANSWER_SUSPECT, "unknown")
{
	fill_qdisc("pfifo_fast", 600 * SECOND);
	txq(1)->qdisc.scheduled = known(1);
}

CASE(fq_sends_nothing, "qdisc-not-run", ANSWER_SUSPECT, "unknown")
{
	fill_qdisc("fq", 600 * SECOND);
}

CASE(fq_has_no_timer_armed, "qdisc-not-run", ANSWER_FAULT, "fault: qdisc-not-run eth0 1")
{
	fill_qdisc("fq", 3 * SECOND);
	txq(1)->qdisc.timer_armed = known(0);
}

CASE(fq_waits_for_its_timer, "qdisc-not-run", ANSWER_OK, "clear")
{
	fill_qdisc("fq", 3 * SECOND);
	txq(1)->qdisc.timer_armed = known(1);
}

CASE(qdisc_is_marked_running_on_no_cpu, "qdisc-not-run", ANSWER_FAULT,
     "fault: qdisc-not-run eth0 1")
{
	fill_qdisc("fq", 3 * SECOND);
	txq(1)->qdisc.running = known(1);
}

CASE(qdisc_may_be_running_on_a_cpu, "qdisc-not-run", ANSWER_SUSPECT, "unknown")
{
	fill_qdisc("pfifo_fast", 3 * SECOND);
	txq(1)->qdisc.running = known(1);
	cpu_of(0)->softirqs_disabled = known(0x200);
}

CASE(shaper_of_an_lltx_device_has_no_date, "qdisc-not-run", ANSWER_NOT_CHECKED, "clear")
{
	fill_qdisc("htb", DAY);
	eth0->lltx = true;
}

BOUNDARY(backlog, "clear", "unknown")
{
	fill_qdisc("pfifo_fast", 600 * SECOND);
	txq(1)->qdisc.scheduled = known(1);
	txq(1)->qdisc.packets = known(value);
}

BOUNDARY(shaper_holds, "clear + note", "unknown")
{
	fill_qdisc("netem", value);
}
