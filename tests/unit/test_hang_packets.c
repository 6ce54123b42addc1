// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of the traced packets a hang held up. Each packet is known by its length. */
#include "check.h"

#include "analysis/hang_packets.h"

static void send_on(double seconds, unsigned len, unsigned queue)
{
	emit("%.6f 0 net_dev_queue %u eth1 %u", seconds, len, len);
	emit("%.6f 0 net_dev_start_xmit %u eth1 %u queue_mapping=%u", seconds + 1e-5, len, len,
	     queue);
	emit("%.6f 0 net_dev_xmit %u eth1 %u 0", seconds + 2e-5, len, len);
}

static const char *held(int32_t queue, uint64_t since, uint64_t until)
{
	struct scope *scope = &kernel->scope;
	struct target target = fake_target(kernel);
	struct warnings warnings = { .scope = scope };
	struct request request = { .target = &target, .scope = scope };
	const char *lengths = "";

	fake_sync(kernel);
	target_init(&target, scope, &warnings);

	struct trace *trace = request_choice(&request)->trace;
	struct hang hang = { devices_named(request.devices, "eth1"), queue, since, until,
			     known(0) };
	struct held_packets found =
		held_in_trace(trace, &(struct clock_offset){ 0 }, &hang, NS_PER_SEC);

	vec_each(packet, &found.all)
		lengths = text_of("%s%u ", lengths, packet->traced.len);
	return lengths;
}

TEST(hang_packets_are_those_that_waited_and_not_their_healthy_neighbours)
{
	BOOT(0);
	fake_device(kernel, "eth1", 2);
	send_on(0.99, 60, 0);
	send_on(1, 61, 0);
	emit("1.001 0 consume_skb 60");
	send_on(2, 62, 1);
	emit("2.001 0 consume_skb 62");
	send_on(3, 63, 0);
	send_on(5.99, 64, 0);
	emit("6.0 0 consume_skb 61\n6.0001 0 consume_skb 63\n6.0002 0 consume_skb 64");
	/* The hang's end is dated late, by the link's return. */
	send_on(6.5, 65, 0);
	emit("6.501 0 consume_skb 65");
	send_on(9, 66, 0);
	emit("12.0 0 consume_skb 66");
	assert_string_equal(held(0, NS_PER_SEC, 7 * NS_PER_SEC), "61 63 64 ");
	assert_string_equal(held(1, NS_PER_SEC, 7 * NS_PER_SEC), "");
	assert_string_equal(held(NO_INDEX, NS_PER_SEC, 7 * NS_PER_SEC), "61 63 ");
}
