// SPDX-License-Identifier: GPL-2.0-or-later
/* A kernel that runs while it is read, and one that lacks what the views read. */
#include "check.h"

static uint64_t changing;

static void finish_poll(unsigned milliseconds)
{
	(void)milliseconds;
	fake_set(kernel, changing, "napi_struct.state", 0);
}

TEST(live_napi_that_is_being_polled_is_not_stuck)
{
	BOOT(0);
	kernel->live = true;
	fake_enumerator(kernel, "NAPI_STATE_SCHED", 0);
	changing = fake_napi(kernel, fake_device(kernel, "eth1", 1));
	fake_set(kernel, changing, "napi_struct.poll", fake_define(kernel, "acme_poll", 16));
	fake_set(kernel, changing, "napi_struct.state", 1);
	assert_has(run("state dev=eth1"), "SCHED");
	kernel->meanwhile = finish_poll;
	assert_lacks(run("state dev=eth1"), "SCHED");
}

static void finish_registering(unsigned milliseconds)
{
	(void)milliseconds;
	fake_set(kernel, changing, "net_device.ifindex", 7);
}

TEST(live_device_that_changes_is_not_damaged)
{
	BOOT(0);
	kernel->live = true;
	changing = fake_device(kernel, "eth1", 1);
	fake_set(kernel, changing, "net_device.ifindex", 0);
	assert_has(warnings_of(run_json("diagnose")), "eth1 (net_device");
	kernel->meanwhile = finish_registering;
	assert_lacks(warnings_of(run_json("diagnose")), "eth1");
}

TEST(lacks_of_rhel_7_are_listed_with_their_cost)
{
	static const char *const lacks[] = { "the event net_dev_start_xmit",
					     "the work of napi_poll",
					     "the event net_dev_xmit_timeout",
					     "the reason of kfree_skb", "event triggers" };

	for (size_t i = 0; i < COUNT_OF(lacks); i++) {
		BOOT(.generation = "rhel7");
		assert_has(run("info"), text_of("  - %s: ", lacks[i]));
		BOOT(0);
		assert_lacks(table(run_json("info"), "lacks", "what cost"), lacks[i]);
	}
}

TEST(lacks_a_member_and_loses_only_what_needs_it)
{
	BOOT(0);
	kernel->claims_all_types = true;
	emit_send(100, 0, 1, "eth0", 60);
	assert_lacks(warnings_of(run_json("state")), "trans_timeout");
	fake_rename(kernel, "netdev_queue.trans_timeout", "renamed");
	assert_has(
		warnings_of(run_json("state")),
		"this kernel has no netdev_queue.trans_timeout, so the state of transmit queues");
	assert_has(run("state"), "pfifo");
	assert_has(table(run_json("info"), "lacks", "what"), "netdev_queue.trans_timeout");
	assert_string_equal(table(run_json("tx"), "packets", "len"), "60\n");
}
