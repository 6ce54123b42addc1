// SPDX-License-Identifier: GPL-2.0-or-later
/* Options as people type and paste them. */
#include "check.h"

#include "cli/vocabulary.h"

/* Packets of length 60 to 63, a second apart. */
static void emit_packets(void)
{
	static const char *const devices[] = { "eth0", "eth1", "eth10", "gone0" };

	BOOT(.cpus = 4);
	fake_device(kernel, "eth1", 1);
	fake_device(kernel, "eth10", 1);
	for (unsigned i = 0; i < COUNT_OF(devices); i++) {
		emit_send((i + 1) * NS_PER_SEC, i, 1, devices[i], 60 + i);
		emit("%u.00%u 0 consume_skb 1", i + 1, i + 1);
	}
}

TEST(options_mean_the_same_however_typed)
{
	static const char *const cases[][2] = {
		{ "TX", "60616263" },
		{ "--tx", "60616263" },
		{ "tx tx", "60616263" },
		{ "dev=eth1 tx", "61" },
		{ "tx --dev=eth1", "61" },
		{ "tx --dev eth1", "61" },
		{ "tx -dev eth1", "61" },
		{ "tx dev eth1", "61" },
		{ "tx DEV=eth1", "61" },
		{ "tx dev = eth1", "61" },
		{ "tx dev= eth1", "61" },
		{ "tx dev =eth1", "61" },
		{ "tx dev=\"eth1\"", "61" },
		{ "tx dev='eth1'", "61" },
		{ "tx dev=eth1,", "61" },
		{ "tx dev=eth0, eth1", "6061" },
		{ "tx dev=\"eth0, eth1\"", "6061" },
		{ "tx dev=eth0 dev=eth1", "6061" },
		{ "tx dev=eth?", "6061" },
		{ "tx dev=eth[1-9]*", "6162" },
		{ "tx dev=eth", "606162" },
		{ "tx dev=gone0", "63" },
		{ "tx dev=eth1:", "61" },
		{ "tx eth1:0", "61" },
		{ "tx queue=tx-0", "60616263" },
		{ "queue=txq 0 tx", "60616263" },
		{ "queue=output.0 tx", "60616263" },
		{ "tx pid=0:swapper/0", "60616263" },
		{ "tx last=1m", "60616263" },
		{ "tx cpu=0,2-3", "606263" },
		{ "tx cpu=0, 2", "6062" },
		{ "tx cpu=001", "61" },
		{ "tx cpu=3-99", "63" },
		{ "tx cpu=all", "60616263" },
		{ "tx since=3", "6263" },
		{ "tx since=3.000000001", "63" },
		{ "tx since=3.000000000sec", "6263" },
		{ "tx since=2.000000: until=3s", "6162" },
		{ "tx since=[3.000000]", "6263" },
		{ "tx since=[ 3.000000]", "6263" },
		{ "since=3.0 s tx", "6263" },
		{ "tx eth1", "61" },
		{ "tx dev=eth1\r", "61" },
		{ "tx \r", "60616263" },
		{ "tx skb=0x1 netns=host", "606162" },
		{ "tx skb=2", "" },
		{ "tx last=2h", "60616263" },
		{ "tx last=1d", "60616263" },
		{ "tx last=1.5s", "6263" },
		{ "tx last=.5s", "63" },
		{ "tx last=1min", "60616263" },
		{ "tx slower=2500us", "6263" },
		{ "tx slower=2500\xc2\xb5s", "6263" },
		{ "tx slower=2.5MS", "6263" },
		{ "tx slower=2.500000msec", "6263" },
		{ "tx slower=2.5 ms", "6263" },
		{ "slower=\"2.5 ms\" tx", "6263" },
		{ "slower=0 tx", "60616263" },
	};

	emit_packets();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *lengths = "";

		for (const cJSON *item = at(run_json(cases[i][0]), "packets")->child; item;
		     item = item->next)
			lengths = text_of("%s%d", lengths, at(item, "len")->valueint);
		if (!same_text(lengths, cases[i][1]))
			fail_msg("`%s` gave %s, not %s", cases[i][0], lengths, cases[i][1]);
	}
}

TEST(options_that_are_wrong_get_one_line)
{
	static const char *const cases[][2] = {
		{ "rxx", "unknown word \"rxx\"; views: " },
		{ "device=eth0", "; options: dev=, netns=" },
		{ "\033[2J", "unknown word \"\\x1b[2J\"" },
		{ "\xe2\x80\x93"
		  "dev=eth0",
		  "unknown word \"\\xe2\\x80\\x93dev=eth0\"" },
		{ "dev=", "dev needs a value" },
		{ "dev=,", "expected a device name" },
		{ "dev=wlan0", "dev=wlan0 matches no device; this dump has: " },
		{ "dev=eth0,wlan0", "gone0" },
		{ "dev=\033", "dev=\\x1b matches no device" },
		{ "instance=\033", "no instance \\x1b" },
		{ "cpu=4", "which has 0-3" },
		{ "cpu=3-1", "expected a list of CPUs" },
		{ "cpu=0x1", "expected a list of CPUs" },
		{ "cpu=1;2", "expected a list of CPUs" },
		{ "pid=-1", "expected a whole number" },
		{ "pid=99999999999999999999", "expected a whole number" },
		{ "pid=1 pid=2", "given twice" },
		{ "port=65536", "from 0 to 65535" },
		{ "slower=5", "a duration with its unit" },
		{ "slower=5 tx", "a duration with its unit" },
		{ "slower=1,5ms", "a duration with its unit" },
		{ "slower=1e3us", "a duration with its unit" },
		{ "last=99999999999999s", "a duration with its unit" },
		{ "since=1,234.5", "in seconds" },
		{ "since=24:30:01", "in seconds" },
		{ "since=2026-02-30T12:30:01Z", "in seconds" },
		{ "since=12:30:01", "cannot be a wall-clock time" },
		{ "since=3 until=2", "later than until=" },
		{ "since=1 last=1s", "give one of them" },
		{ "src=10.0.0", "expected an IPv4 or IPv6 address" },
		{ "src=10.0.0.1/33", "expected an IPv4 or IPv6 address" },
		{ "src=10.0.0.1:65536", "expected an IPv4 or IPv6 address" },
		{ "src=fd00::1:53:", "expected an IPv4 or IPv6 address" },
		{ "queue=rx-0", "expected a transmit queue" },
		{ "diagnose dev=gone0", "dev=gone0 matches no device at the dump" },
		{ "diagnose dev=th", "dev=th matches no device" },
		{ "skb=xyz", "an address in hex" },
		{ "netns=pod", "expected host, or" },
		{ "arm netns=host", "netns= does not apply to arm" },
		{ "state eth7", "unknown word \"eth7\"" },
		{ "json=yes", "takes no value" },
		{ "info dev=eth0", "dev= does not apply to info" },
		{ "snapshot", "this dump has no snapshot" },
	};

	emit_packets();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *text = run(cases[i][0]);

		assert_has(text, cases[i][1]);
		assert_true(starts_with(text, "netdev_times: "));
		assert_string_equal(strchr(text, '\n'), "\n");
		assert_int_equal(kernel->status, STATUS_ERROR);
	}
}

TEST(options_that_select_nothing_are_an_error_in_every_view)
{
	static const struct {
		unsigned group;
		const char *words;
	} cases[] = {
		{ TAKES_DEV, "dev=eth1" },
		{ TAKES_DEV, "dev=eth0,eth1" },
		{ TAKES_DEV, "dev=th0" },
		{ TAKES_DEV, "dev=vlan7@eth10" },
		{ TAKES_DEV, "netns=host dev=eth0,pod0" },
		{ TAKES_QUEUE, "queue=4" },
		{ TAKES_QUEUE, "dev=eth0 queue=1" },
	};

	BOOT(0);
	fake_device(kernel, "eth10", 4);
	fake_stack(kernel, fake_virtual_device(kernel, 0, "vlan7", "vlan"),
		   fake_device(kernel, "eth2", 1));
	fake_device_in(kernel, fake_namespace(kernel, 4026532200), "pod0", 1);
	emit_send(100, 0, 1, "eth10", 60);
	for (const struct view *view = all_views; view->name; view++) {
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			if (!(view->takes & cases[i].group))
				continue;
			assert_has(run(text_of("%s %s", view->name, cases[i].words)),
				   " matches no ");
			assert_int_equal(kernel->status, STATUS_ERROR);
		}
	}
	assert_has(run("diagnose queue=3"), "VERDICT");
}

TEST(options_do_not_count_a_virtual_devices_queues_for_a_verdict)
{
	BOOT(0);
	fake_set(kernel, fake_virtual_device(kernel, 0, "bond0", "bond"),
		 "net_device.real_num_tx_queues", 16);
	assert_string_equal(run("diagnose queue=1"),
			    "netdev_times: queue=1 matches no transmit queue; the highest is 0\n");
}

TEST(options_name_a_device_as_it_is_called_or_as_ip_prints_it)
{
	static const char *const cases[][2] = {
		{ "dev=a,b", "a,b\n" },
		{ "dev=a,b:", "a,b\n" },
		{ "dev=b,a", "a\nb\n" },
		{ "dev=b,a,b", "b\na,b\n" },
		{ "dev=a dev=b", "a\nb\n" },
		{ "dev=a*", "a*\n" },
		{ "dev=a@b", "a@b\n" },
		{ "dev=bond0.7@bond0", "bond0\nbond0.7\n" },
		{ "bond0.7@bond0:", "bond0\nbond0.7\n" },
	};
	static const char *const names[] = { "a", "b", "a,b", "a*", "a@b" };

	BOOT(0);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		fake_device(kernel, names[i], 1);

	uint64_t bond = fake_virtual_device(kernel, 0, "bond0", "bond");

	fake_stack(kernel, fake_virtual_device(kernel, 0, "bond0.7", "vlan"), bond);
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(
			table(run_json(text_of("state %s", cases[i][0])), "devices", "name"),
			cases[i][1]);

	fake_veth(kernel, fake_namespace(kernel, 4026532200), "eth0", "veth1");

	const char *index = row(run_json("state dev=veth1"), "devices.0", "ifindex");

	assert_string_equal(
		table(run_json(text_of("state dev=eth0@if%s", index)), "devices", "netns"),
		"4026532200\n");
}

TEST(options_that_leave_nothing_say_so)
{
	emit_packets();
	assert_has(run("tx since=100"), "no transmitted packet matches these filters; the trace "
					"runs from 1.000000 to 4.004000.");
	assert_has(run("rx"), "no receive run in this trace");
}

TEST(options_that_hide_stuck_packets_say_so)
{
	BOOT(0);
	emit_send(100, 0, 1, "eth0", 60);
	emit_send(200, 0, 2, "eth0", 60);
	emit("9.0 0 softirq_entry 1");
	assert_has(run("tx last=2s"), "2 packets queued earlier were stuck all through that time");
	assert_lacks(run("tx last=2s dev=lo"), "stuck");
}

TEST(options_keep_the_users_own_letters_and_escape_the_rest)
{
	BOOT(0);
	assert_string_equal(text_escape_typed(&kernel->scope, "\xd0\xbe\xe2\x82\xac.html"),
			    "\xd0\xbe\xe2\x82\xac.html");
	assert_string_equal(text_escape_typed(&kernel->scope, "\033\xc2\x9b\xc0\xaf\xd0"),
			    "\\x1b\\xc2\\x9b\\xc0\\xaf\\xd0");
	assert_has(fake_run(kernel, "export /nonexistent/\xd0\xbe.html json"),
		   "cannot write /nonexistent/\xd0\xbe.html");
}

TEST(options_and_views_are_all_in_the_help)
{
	BOOT(0);

	const char *help = run("--help");

	for (const struct view *view = all_views; view->name; view++)
		assert_has(help, text_of("\n    %s ", view->name));
	for (const struct option *option = all_options; option->name; option++)
		assert_has(help, text_of("\n    %s%s", option->name, option->value ? "=" : " "));
	/* crash uses the text as a printf format. */
	assert_lacks(help, "%");
}
