// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about interrupts, NAPIs and CPUs. */
#include "rules/cases.h"

CASE(disabled_irq_of_a_stalled_queue, "irq-lost", ANSWER_FAULT, "fault: irq-lost eth0 1")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	irq_of(1)->depth = known(1);
	claim_napi(0);
	napi_of(0)->linked = known(1);
}

CASE(disabled_irq_beside_a_busy_sibling, "irq-lost", ANSWER_FAULT, "fault: irq-lost eth0 1")
{
	irq_of(1)->depth = known(1);
	claim_napi(0);
	napi_of(0)->linked = known(1);
}

CASE(disabled_irq_and_another_queues_stall, "irq-lost", ANSWER_FAULT,
     "fault: irq-lost eth0 0; tx-not-completing eth0 1")
{
	irq_of(0)->depth = known(1);
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
}

CASE(stalled_ring_is_done, "irq-lost", ANSWER_FAULT, "fault: irq-lost eth0 1")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	add_ring(true, 1, 3, 3);
}

CASE(kdump_finishes_a_virtual_ring, "irq-lost", ANSWER_NOT_CHECKED,
     "fault: tx-not-completing eth0 1")
{
	eth0->hardware.traits = RESET_COMPLETES;
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	add_ring(true, 1, 3, 3);
}

CASE(busy_ring_is_done_after_the_panic, "irq-lost", ANSWER_OK, "clear")
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, MS);
	add_ring(true, 1, 3, 3)->oldest_age = MS;
}

CASE(receive_ring_fills_after_the_panic, "irq-lost", ANSWER_NOT_CHECKED, "clear")
{
	add_ring(false, 1, 255, 255);
}

CASE(receive_ring_is_full_in_a_hypervisors_dump, "irq-lost", ANSWER_FAULT, "fault: irq-lost eth0 1")
{
	host->dump.kind = DUMP_HYPERVISOR;
	eth0->has_virtual_vendor = true;
	add_ring(false, 1, 255, 255);
}

CASE(receive_ring_is_full_and_its_irq_silent, "irq-lost", ANSWER_FAULT, "fault: irq-lost eth0 1")
{
	poll_at(AGO(5), 1, 1, 0, 1);
	add_ring(false, 1, 255, 255);
	eth0->hardware.rx_missed = known(900);
}

CASE(quiet_queue_fills_after_the_panic, "irq-lost", ANSWER_SUSPECT, "unknown")
{
	poll_at(AGO(5), 1, 1, 0, 1);
	add_ring(false, 1, 255, 255);
}

CASE(cloud_nic_goes_on_while_its_guest_is_stopped, "irq-lost", ANSWER_NOT_CHECKED, "clear")
{
	host->dump.kind = DUMP_HYPERVISOR;
	eth0->hardware.traits = HAS_BACKEND | BACKEND_RUNS_ON;
	add_ring(false, 1, 255, 90);
}

CASE(receive_ring_is_full_short_of_its_tail, "irq-lost", ANSWER_SUSPECT, "unknown")
{
	host->dump.kind = DUMP_HYPERVISOR;
	add_ring(false, 1, 255, 248)->is_full = true;
}

static void leave_frames_in_a_ring_without_buffers(uint64_t frames)
{
	host->dump.kind = DUMP_HYPERVISOR;
	eth0->has_virtual_vendor = true;
	add_ring(false, 1, 0, frames)->outstanding = UNKNOWN;
}

CASE(many_frames_in_a_ring_without_buffers, "irq-lost", ANSWER_FAULT, "fault: irq-lost eth0 1")
{
	leave_frames_in_a_ring_without_buffers(200);
}

CASE(one_frame_in_a_ring_without_buffers, "irq-lost", ANSWER_NOT_CHECKED, "clear")
{
	leave_frames_in_a_ring_without_buffers(1);
}

CASE(irq_is_disabled_while_its_napi_runs, "irq-lost", ANSWER_OK, "clear")
{
	irq_of(1)->depth = known(1);
	claim_napi(1);
	napi_of(1)->linked = known(1);
}

CASE(disabled_irq_of_no_known_napi, "irq-lost", ANSWER_SUSPECT, "unknown")
{
	napi_of(1)->irq = NO_INDEX;
	irq_of(1)->depth = known(1);
}

/* 5,000 interrupts a second on queue 1, for 1.2 s. */
static void interrupt_fast(unsigned packets)
{
	for (uint64_t i = 0; i < 6000; i++) {
		uint64_t time = AGO(1.2) + i * 200000;

		if (i % 10 == 0)
			poll_at(time, 1, 1, 0, packets);
		else
			event_at(time, 1, "irq_handler_entry %d %s", irq_of(1)->number,
				 irq_of(1)->name);
	}
}

CASE(storm_beside_a_queue_that_receives, "irq-storm", ANSWER_FAULT, "fault: irq-storm eth0 1")
{
	for (uint64_t i = 0; i < 600; i++)
		poll_at(AGO(1.2) + i * 2 * MS, 0, 0, 0, 2);
	interrupt_fast(0);
}

CASE(irq_disabled_as_spurious, "irq-storm", ANSWER_FAULT, "fault: irq-storm eth0 1")
{
	irq_of(1)->spurious = true;
	irq_of(1)->depth = known(1);
	log_at(AGO(40), "irq %d: nobody cared (try booting with the \"irqpoll\" option)",
	       irq_of(1)->number);
}

CASE(fast_interrupts_bring_packets, "irq-storm", ANSWER_OK, "clear")
{
	interrupt_fast(2);
}

CASE(fast_interrupts_of_rdma_on_the_same_function, "irq-storm", ANSWER_OK, "clear")
{
	struct irq_line rdma = *irq_of(1);

	rdma.number = 999;
	rdma.name = "irdma-0000:01:00.0-CEQ-3";
	rdma.by_bus_address = true;
	*vec_push(&kernel->scope, &eth0->irqs) = rdma;
	for (uint64_t i = 0; i < 6000; i++)
		event_at(AGO(1.2) + i * 200000, 1, "irq_handler_entry 999 %s", rdma.name);
}

CASE(fast_interrupts_of_the_other_port, "irq-storm", ANSWER_NOT_CHECKED, "clear")
{
	irq_of(1)->serves_sibling = true;
	interrupt_fast(0);
}

CASE(storms_need_a_trace, "irq-storm", ANSWER_NOT_CHECKED, "clear")
{
}

CASE(fast_interrupts_with_no_packet_events, "irq-storm", ANSWER_NOT_CHECKED, "clear")
{
	trace_lightly();
	interrupt_fast(0);
}

CASE(unlisted_napi_while_a_cpu_has_bh_off, "napi-stuck", ANSWER_FAULT, "fault: napi-stuck eth0 1")
{
	poll_at(AGO(30), 1, 1, 0, 1);
	claim_napi(1);
	cpu_of(0)->softirqs_disabled = known(0x200);
}

static void poll_with_no_work(bool with_rps)
{
	claim_napi(0);
	napi_of(0)->linked = known(1);
	for (uint64_t time = AGO(1.5); time < NOW; time += MS) {
		event_at(time, 0, "napi_poll eth0 64 64 napi=%" PRIu64, napi_of(0)->address);
		if (with_rps)
			event_at(time + 10, 1, "netif_receive_skb 0xa000 eth0 60");
	}
}

CASE(polls_bring_nothing, "napi-stuck", ANSWER_FAULT, "fault: napi-stuck eth0 0")
{
	poll_with_no_work(false);
}

TEST(rule_polls_that_tell_no_work_are_not_checked)
{
	host_boot(2, ON_RHEL_7);
	poll_with_no_work(false);
	assert_has(table(host_json(""), "not_checked_why", "class reason"), "napi-stuck needs");
}

TEST(rule_polls_bring_nothing_where_xdp_is_unknown)
{
	host_boot(2, 0);
	eth0->xdp_is_known = false;
	poll_with_no_work(false);
	assert_string_equal(table(host_json(""), "findings", "confidence alternatives.0"),
			    "medium xdp\n");
}

CASE(polls_whose_packets_another_cpu_receives, "napi-stuck", ANSWER_OK, "clear")
{
	poll_with_no_work(true);
}

CASE(polls_whose_packets_were_overwritten, "napi-stuck", ANSWER_OK, "clear")
{
	poll_with_no_work(true);
	for (uint64_t i = 0; i < 70000; i++)
		event_at(NOW - 100000 + i, 1, "softirq_raise 1");
}

static void hold_cpu(unsigned cpu, uint64_t seconds)
{
	cpu_of(cpu)->current = task_named(900, "hog");
	cpu_of(cpu)->softirqs_overdue = seconds * SECOND;
	cpu_of(cpu)->tick_overdue = 0;
}

CASE(poll_never_returns, "napi-stuck", ANSWER_FAULT, "fault: napi-stuck eth0 1")
{
	claim_napi(1);
	hold_cpu(1, 20);
	cpu_of(1)->in_softirq = known(0x100);
}

CASE(poll_was_running_at_the_panic, "napi-stuck", ANSWER_NOT_CHECKED, "clear")
{
	claim_napi(1);
	cpu_of(1)->in_softirq = known(0x100);
}

CASE(unlisted_napi_and_no_preempt_count, "napi-stuck", ANSWER_SUSPECT, "unknown")
{
	claim_napi(1);
	vec_each(cpu, &host->cpus)
		cpu->in_softirq = UNKNOWN;
}

CASE(timer_softirq_loops_beside_a_poll, "softirq-starved", ANSWER_SUSPECT, "unknown")
{
	claim_napi(0);
	cpu_of(0)->in_softirq = cpu_of(1)->in_softirq = known(0x100);
	hold_cpu(1, 20);
}

CASE(listed_napi_on_a_starved_cpu, "softirq-starved", ANSWER_FAULT, "fault: softirq-starved eth0 1")
{
	claim_napi(1);
	napi_of(1)->linked = known(1);
	napi_of(1)->listed_on_cpu = 1;
	hold_cpu(1, 5);
	cpu_of(1)->pending = known(PENDING_NET_RX);
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 4 * SECOND);
}

CASE(irq_has_moved_off_the_locked_cpu, "softirq-starved", ANSWER_SUSPECT, "unknown")
{
	irq_of(0)->cpu = 1;
	irq_of(0)->busiest_cpu = 0;
	hold_cpu(0, 0);
	cpu_of(0)->tick_overdue = 20 * SECOND;
}

static void enter_softirq_late(bool others_go_on)
{
	event_at(AGO(5), 0, "softirq_raise 3");
	if (others_go_on)
		keep_awake(1, AGO(5), AGO(2));
	event_at(AGO(2), 0, "softirq_entry 3");
	event_at(AGO(2) + 100, 0, "softirq_exit 3");
}

CASE(softirq_came_late, "softirq-starved", ANSWER_FAULT, "fault: softirq-starved - -")
{
	enter_softirq_late(true);
}

TEST(rule_softirq_came_late_as_the_whole_machine_paused)
{
	host_boot(2, 0);
	enter_softirq_late(false);
	assert_string_equal(host_verdict(""), "clear");
}

CASE(softirq_is_pending_for_a_moment, "softirq-starved", ANSWER_OK, "clear")
{
	hold_cpu(1, 0);
	cpu_of(1)->pending = known(PENDING_NET_RX);
}

CASE(task_is_ending_a_busy_poll, "napi-stuck", ANSWER_NOT_CHECKED, "clear")
{
	claim_napi(1);
	cpu_of(0)->busy_polls = true;
}

CASE(idle_cpu_is_locked_up, "softirq-starved", ANSWER_FAULT, "fault: softirq-starved eth0 -")
{
	cpu_of(1)->tick_overdue = 20 * SECOND;
}

CASE(nothing_dates_a_tickless_cpu, "softirq-starved", ANSWER_NOT_CHECKED, "clear")
{
	hold_cpu(1, 0);
	cpu_of(1)->tick_overdue = NO_TIME;
}

CASE(receive_ring_of_a_passed_through_nic_is_full, "irq-lost", ANSWER_SUSPECT, "unknown")
{
	host->dump.kind = DUMP_HYPERVISOR;
	add_ring(false, 1, 255, 255);
}

TEST(rule_rules_out_only_what_was_excluded)
{
	host_boot(2, 0);
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	assert_has(table(host_json(""), "findings.0.ruled_out", ""), "softirq-starved");
	cpu_of(0)->tick_overdue = NO_TIME;
	assert_lacks(table(host_json(""), "findings.0.ruled_out", ""), "softirq-starved");
	assert_has(table(host_json(""), "findings.0.alternatives", ""), "softirq-starved");
}

BOUNDARY(unpolled_frames, "clear", "fault: irq-lost eth0 1")
{
	host->dump.kind = DUMP_HYPERVISOR;
	eth0->has_virtual_vendor = true;
	add_ring(false, 1, 255, value);
}

/* 12,000 interrupts in 2.4 s, of which the recorder's counters cover the last 1.4 s. */
BOUNDARY(interrupts_per_packet, "clear", "fault: irq-storm eth0 1")
{
	use_recorder();
	trace_lightly();
	for (uint64_t i = 0; i < 12000; i++)
		event_at(AGO(2.4) + i * 200000, 0, "irq_handler_entry %d %s", irq_of(1)->number,
			 irq_of(1)->name);
	mark_at(AGO(0.5), "counters", text_of("rx_packets=9000(+%" PRIu64 ")", 6000 / value));
}

static void stall_beside_a_tickless_cpu(void)
{
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	add_ring(true, 1, 3, 3);
	cpu_of(1)->tick_overdue = cpu_of(1)->softirqs_overdue = NO_TIME;
}

CASE(tickless_cpu_stays_in_a_handler, "softirq-starved", ANSWER_FAULT,
     "fault: softirq-starved eth0 1")
{
	stall_beside_a_tickless_cpu();
	cpu_of(1)->in_hardirq = true;
}

CASE(tickless_cpu_is_in_no_handler, "softirq-starved", ANSWER_NOT_CHECKED, "fault: irq-lost eth0 1")
{
	stall_beside_a_tickless_cpu();
}

CASE(tickless_cpu_is_in_a_handler_and_nothing_waits, "softirq-starved", ANSWER_NOT_CHECKED, "clear")
{
	cpu_of(1)->tick_overdue = cpu_of(1)->softirqs_overdue = NO_TIME;
	cpu_of(1)->in_hardirq = true;
}
