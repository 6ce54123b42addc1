// SPDX-License-Identifier: GPL-2.0-or-later
/* When stalls began and ended, which of them are history, and whose they are. */
#include "rules/cases.h"

#define DATES "queue since until ongoing"

static const char *seconds(uint64_t time)
{
	return text_of("%" PRIu64 ".%09" PRIu64, time / SECOND, time % SECOND);
}

static void log_reset(uint64_t time, int32_t queue)
{
	log_watchdog(time, queue);
	log_at(time + MS, NIC_PREFIX "Reset adapter");
}

TEST(episode_with_no_date_is_a_note)
{
	host_boot(1, 0);
	txq(0)->timeouts = known(1);
	assert_has(host_text(""), "VERDICT  clear");
	assert_has(host_text(""), "eth0: 1 transmit timeout since boot, which nothing dates");
}

TEST(episodes_of_long_ago_are_history)
{
	host_boot(1, 0);
	log_at(NOW - 91 * DAY, NIC_PREFIX "Detected Tx Unit Hang");
	for (uint64_t i = 0; i < 3; i++)
		log_reset(NOW - 90 * DAY + i * 10 * SECOND, 0);
	assert_string_equal(host_verdict(""), "clear");
	assert_string_equal(table(host_json(""), "history", "class ongoing consequences"),
			    "reset-stuck no 1\ntx-not-completing no 0\n");
	assert_has(host_text(""), "2 earlier hangs in the history");
	assert_string_equal(host_verdict("recent=100d"),
			    "fault: reset-stuck eth0 0; tx-not-completing eth0 0");
}

TEST(episode_is_not_dated_by_an_old_line)
{
	host_boot(1, 0);
	log_at(NOW - 90 * DAY, NIC_PREFIX "Detected Tx Unit Hang");
	log_at(AGO(1), NIC_PREFIX "Detected Tx Unit Hang");
	stop_queue(0, QUEUE_DRV_XOFF, 3000, 3 * SECOND);
	assert_string_equal(table(host_json(""), "findings", "duration_ns maybe_earlier ongoing"),
			    "3000000000 yes yes\n");
	assert_string_equal(row(host_json(""), "", "history"), "1");
}

TEST(episode_is_dated_by_the_drivers_reports_when_it_refreshes_trans_start)
{
	host_boot(1, 0);
	for (unsigned ago = 15; ago < 20; ago -= 2)
		log_at(AGO(ago), NIC_PREFIX "Detected Tx Unit Hang");
	stop_queue(0, QUEUE_DRV_XOFF, 3000, 100 * MS);
	assert_string_equal(table(host_json(""), "findings", "duration_ns ongoing"),
			    "15000000000 yes\n");
}

TEST(episodes_are_kept_apart_with_their_own_evidence)
{
	for (unsigned variations = 0; variations <= WITH_SKEW; variations += WITH_SKEW) {
		host_boot(1, variations);
		complete_at(AGO(30), 0);

		uint64_t first = send_at(AGO(29), 0, 0);

		event_at(AGO(22), 0, "net_dev_xmit_timeout eth0 0");
		log_reset(AGO(22), 0);
		event_at(AGO(21.9), 0, "consume_skb %" PRIu64, first);
		complete_at(AGO(10), 0);
		send_at(AGO(3), 0, 0);
		stop_queue(0, QUEUE_STACK_XOFF, 1000, 3 * SECOND);

		const cJSON *json = host_json("");

		assert_string_equal(table(json, "findings", DATES),
				    text_of("0 %s - yes\n0 %s %s no\n", seconds(AGO(3) + 20),
					    seconds(AGO(29) + 20), seconds(AGO(21.9))));
		assert_lacks(table(json, "findings.0.evidence", ""), "timeout,");
		assert_lacks(table(json, "findings.0.evidence", ""), "WATCHDOG");
		assert_has(table(json, "findings.1.evidence", ""), "WATCHDOG");
		assert_has(table(json, "findings.1.evidence", ""), "1 transmit timeout,");
	}
}

TEST(episode_goes_on_while_the_device_has_not_come_back)
{
	host_boot(1, 0);
	log_watchdog(NOW - 2 * DAY, 0);
	log_at(NOW - 2 * DAY + SECOND, NIC_PREFIX "NIC Link is Down");
	stop_queue(0, QUEUE_DRV_XOFF, 3000, 2 * DAY + 5 * SECOND);
	eth0->carrier = known(0);
	assert_string_equal(table(host_json(""), "findings", "class ongoing"),
			    "tx-not-completing yes\n");
	assert_has(host_text(""), "the device has not come back: it has no carrier");
}

TEST(episode_is_not_over_until_a_packet_is_sent_after_its_reset)
{
	host_boot(1, 0);
	log_reset(AGO(10), 0);
	log_at(AGO(7), NIC_PREFIX "NIC Link is Up");
	txq(0)->trans_start_age = NO_TIME;
	txq(0)->bql_completed = known(0);
	assert_string_equal(table(host_json(""), "findings", "ongoing"), "-\n");
	txq(0)->bql_completed = known(60);
	assert_string_equal(table(host_json(""), "findings", "ongoing"), "no\n");
}

TEST(episode_belongs_to_the_queue_that_the_watchdog_names)
{
	host_boot(4, 0);
	txq(1)->timeouts = known(1);
	log_reset(AGO(10), 3);
	assert_string_equal(host_verdict(""), "fault: tx-not-completing eth0 3");
}

TEST(episode_that_names_no_queue_is_charged_to_none)
{
	host_boot(4, 0);
	txq(1)->timeouts = known(1);
	log_at(AGO(10), NIC_PREFIX "TX timeout detected");
	assert_string_equal(host_verdict(""), "fault: tx-not-completing eth0 -");
}

TEST(episode_belongs_to_the_device_that_the_line_names)
{
	host_boot(1, 0);
	add_nic("eth0_0", "0000:01:00.0", 1);
	add_nic("eth0_1", "0000:01:00.0", 1);
	add_nic("eth0", "0012:01:00.0", 1)->namespace = known(4026532999U);
	log_at(AGO(20), "acme 0000:01:00.0 eth0_1: TX timeout detected");
	log_at(AGO(10), "acme 0012:01:00.0 eth0: TX timeout detected");
	assert_string_equal(table(host_json(""), "findings", "dev netns"),
			    "eth0 4026532999\neth0_1 4026531840\n");
}

TEST(episode_is_not_lent_to_a_busy_device_of_the_same_name_with_equal_bytes_in_flight)
{
	host_boot(1, 0);

	struct net_device *busy = add_nic("eth0", "0012:01:00.0", 1);

	busy->namespace = known(4026532999U);
	busy->queues.items[0].bytes_in_flight = known(1000);
	busy->queues.items[0].trans_start_age = 4 * MS;
	send_at(AGO(6.1), 0, 0);
	send_at(AGO(6), 0, 0);
	stop_queue(0, QUEUE_STACK_XOFF, 2000, 6 * SECOND);
	keep_awake(1, AGO(6), AGO(0.7));
	fake_set(kernel, kernel->top->ring->address, "trace_buffer.record_disabled", 1 << 20);
	assert_string_equal(table(host_json(""), "findings", "dev netns"), "eth0 4026531840\n");
}

TEST(episode_in_a_trace_of_an_unknown_clock_is_only_bounded)
{
	host_boot(1, WITH_SKEW);
	host->clocks.count = 0;
	complete_at(AGO(10), 0);
	send_at(AGO(9), 0, 0);
	keep_awake(1, AGO(9), NOW);
	stop_queue(0, QUEUE_STACK_XOFF, 1000, MS);
	assert_string_equal(table(host_json(""), "findings", "maybe_earlier ongoing"), "yes yes\n");
	assert_has(host_text(""), "not tied");
}

TEST(episode_shows_pause_frames_or_rules_them_out)
{
	host_boot(1, 0);
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	eth0->hardware.pause_frames = known(0);
	assert_has(table(host_json(""), "findings.0.ruled_out", ""), "pause frames");
	eth0->hardware.pause_frames = known(777);
	assert_has(table(host_json(""), "findings.0.alternatives", ""), "pause-frames");
	assert_has(host_text(""), "777 received");
}

TEST(episode_notes_are_shown_beside_a_fault)
{
	host_boot(1, 0);
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	add_nic("eth1", "0000:02:00.0", 1)->queues.items->timeouts = known(2);
	assert_has(host_text(""), "eth1: 2 transmit timeouts since boot");
}

TEST(episode_goes_on_across_resets_that_bring_no_progress)
{
	host_boot(1, 0);
	log_reset(AGO(20), 0);
	log_reset(AGO(10), 0);
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 3 * SECOND);
	txq(0)->bql_completed = known(0);
	assert_string_equal(row(host_json(""), "findings.0", "class since"),
			    text_of("reset-stuck %s", seconds(AGO(25))));
	assert_string_equal(table(host_json(""), "findings.0.consequences", "since ongoing"),
			    text_of("%s yes\n", seconds(AGO(25))));
}

TEST(episode_in_a_trace_that_froze_long_ago_is_history)
{
	host_boot(1, 0);
	use_recorder();
	mark_at(AGO(20), "stall", "queue=0 for_ms=3200");
	fake_set(kernel, kernel->top->ring->address, "trace_buffer.record_disabled", 1 << 20);
	host->now = host->panic_began = host->dump.stopped_at = NOW + 60 * DAY;
	assert_string_equal(host_verdict(""), "clear");
	assert_string_equal(table(host_json(""), "history", "class"), "tx-not-completing\n");
	assert_string_equal(host_verdict("recent=61d"), "fault: tx-not-completing eth0 0");
}

TEST(episode_does_not_count_the_ticks_after_the_panic)
{
	host_boot(1, 0);
	stop_queue(0, QUEUE_STACK_XOFF, 3000, 600 * SECOND);
	host->dump.clock_ran_on = 600 * SECOND;
	assert_string_equal(host_verdict(""), "fault: tx-not-completing eth0 0");
	host->dump.ticks_ran_on = 600 * SECOND;
	assert_string_equal(host_verdict(""), "clear");
	assert_has(table(host_json(""), "not_checked_why", "reason"), "the panic");
}

BOUNDARY(periods_after_reset, "fault: tx-not-completing eth0 0",
	 "fault: tx-not-completing eth0 0; tx-not-completing eth0 0")
{
	log_reset(AGO(6 + 5 * (double)value), 0);
	log_watchdog(AGO(1), 0);
	txq(0)->bql_completed = known(0);
}

TEST(episode_says_that_a_reset_is_under_way_only_at_first)
{
	host_boot(1, 0);
	log_reset(AGO(2), 0);
	eth0->carrier = known(0);
	assert_has(row(host_json(""), "findings.0", "summary"), "a reset is under way");
	host->now = host->panic_began = host->dump.stopped_at = NOW + 10 * SECOND;
	txq(0)->trans_start_age = 17 * SECOND;
	assert_has(row(host_json(""), "findings.0", "summary"), "not recovered since its reset");
}

BOUNDARY(resets_in_loop, "fault: tx-not-completing eth0 0", "fault: reset-stuck eth0 0")
{
	for (uint64_t i = value; i--;)
		log_reset(AGO(600) - i * 10 * SECOND, 0);
}

BOUNDARY(loop_periods, "fault: reset-stuck eth0 0",
	 "fault: tx-not-completing eth0 0; tx-not-completing eth0 0; tx-not-completing eth0 0")
{
	for (uint64_t i = 3; i--;)
		log_reset(AGO(600) - i * (value * 5 + 1) * SECOND, 0);
}
