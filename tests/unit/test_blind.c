// SPDX-License-Identifier: GPL-2.0-or-later
/* Sent packets on one CPU while another CPU's events are overwritten. */
#include "analysis/tx.h"
#include "check.h"
#include "events/cursor.h"
#include "events/survey.h"

static void feed(void *tracker, const struct event *event)
{
	tx_feed(tracker, event);
}

static void note(void *context, const struct tx_packet *packet)
{
	const char **rows = context;

	*rows = text_of("%s%u %s%s\n", *rows, packet->len, tx_outcome_name(packet->outcome),
			packet->uncovered ? " uncovered" : "");
}

static const char *packets(bool keep)
{
	struct target target = fake_target(kernel);
	struct warnings warnings = { .scope = &kernel->scope };
	const char *rows = "";

	fake_sync(kernel);
	target_init(&target, &kernel->scope, &warnings);

	struct tracing *tracing = tracing_open(&target);
	struct trace *trace = trace_open(tracing, tracing->buffers.items);
	struct tx_tracker *tracker = tx_open(trace, devices_list(&target), note, (void *)&rows);

	if (keep)
		tx_keep_while_blind(tracker);
	pass_run(trace, TX_KINDS, feed, tracker);
	tx_finish(tracker);
	return rows;
}

TEST(blind_tracker_can_keep_the_packets_of_the_other_cpus)
{
	BOOT(.ring_pages = 3);
	emit_send(100, 0, 1, "eth0", 60);
	emit("150 0 consume_skb 1");
	emit_send(200, 0, 2, "eth0", 61);
	for (unsigned i = 0; i < 3000; i++)
		emit("%u 1 softirq_raise 1", 1000 + i);
	emit_send(9000, 0, 3, "eth0", 62);
	assert_string_equal(packets(false),
			    "60 end_not_seen uncovered\n61 end_not_seen uncovered\n62 in_driver\n");
	assert_string_equal(packets(true),
			    "60 freed uncovered\n61 in_driver uncovered\n62 in_driver\n");
}
