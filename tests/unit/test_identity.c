// SPDX-License-Identifier: GPL-2.0-or-later
/* Devices of one name in several namespaces, and devices stacked on each other. */
#include "check.h"

#define HOST "4026531840"

static uint64_t nic, napi;

/* The NIC ens3, and two containers whose veths have its name. */
static void boot_with_containers(void)
{
	BOOT(0);
	nic = fake_device(kernel, "ens3", 1);
	napi = fake_napi(kernel, nic);
	fake_veth(kernel, fake_namespace(kernel, 11), "ens3", "veth1");
	fake_veth(kernel, fake_namespace(kernel, 22), "ens3", "veth2");
}

static void emit_over_veth(unsigned time, unsigned skb, const char *from, const char *to)
{
	emit("%u 0 net_dev_queue %u %s 214", time, skb, from);
	emit("%u 0 net_dev_start_xmit %u %s 214", time + 1, skb, from);
	emit("%u 0 netif_rx %u %s 200", time + 2, skb, to);
	emit("%u 0 net_dev_xmit %u %s 214", time + 3, skb, from);
}

static const char *sent(const char *options)
{
	return table(run_json(text_of("tx %s", options)), "packets", "dev netns outcome");
}

TEST(identity_of_a_transmit_follows_from_where_the_skb_went)
{
	boot_with_containers();
	emit_over_veth(100, 1, "ens3", "veth2");
	emit("150 0 consume_skb 1");
	emit_send(200, 0, 2, "ens3", 60);
	emit("300 0 net_dev_queue 3 ens3 61\n"
	     "400 0 softirq_entry 1");
	assert_string_equal(sent(""),
			    "ens3 22 freed\nens3 " HOST " in_driver\nens3 " HOST " in_qdisc\n");
	assert_string_equal(sent("netns=net:[22]"), "ens3 22 freed\n");
	assert_string_equal(sent("netns=11"), "");
	assert_string_equal(sent("netns=HOST"), sent("netns=" HOST));
	assert_has(run("tx"), "ens3 (host), queue 0:");
	assert_has(run("tx"), "(netns 22)");
	assert_string_equal(table(run_json("events netns=22"), "events", "name netns"),
			    "net_dev_queue 22\nnet_dev_start_xmit 22\nnet_dev_xmit 22\n");
	assert_has(run("tx netns=5"),
		   "netns=5 matches no namespace; this dump has: " HOST ", 11, 22");
	assert_has(run("tx netns=11 dev=veth2"), "matches no device in that namespace");
}

TEST(identity_of_a_packet_that_is_dropped_or_split_at_once)
{
	boot_with_containers();
	emit("100 0 net_dev_queue 1 ens3 60\n"
	     "110 0 kfree_skb 1 QDISC_DROP\n"
	     "200 0 net_dev_queue 2 ens3 4000\n"
	     "210 0 consume_skb 2\n"
	     "220 0 net_dev_start_xmit 3 ens3 1514\n"
	     "230 0 netif_rx 3 veth1 1500\n"
	     "240 0 net_dev_xmit 3 ens3 1514");
	assert_string_equal(sent(""), "ens3 " HOST " dropped\nens3 11 segmented\n");
}

TEST(identity_is_not_guessed_when_a_filter_hid_the_peer)
{
	boot_with_containers();
	fake_filter(kernel, "netif_rx", "name == \"ens3\"");
	emit_send(200, 0, 2, "ens3", 60);
	emit("250 0 kfree_skb 2 NO_SOCKET");
	assert_string_equal(sent("dev=ens3"), "ens3 - dropped\n");
	assert_string_equal(sent("netns=host"), "");
	assert_has(run("tx netns=host"),
		   "events of ens3 whose namespace cannot be told were left out");
	assert_has(run("stats"), "ens3 (netns unknown)\n");
	assert_has(run("drops"), "ens3 (netns unknown) tx");
}

TEST(identity_from_one_event_serves_the_whole_packet)
{
	boot_with_containers();
	fake_filter(kernel, "netif_rx", "name == \"ens3\"");
	emit("100 0 net_dev_queue 1 ens3 60\n"
	     "110 0 softirq_entry 2\n"
	     "200 1 net_dev_start_xmit 1 ens3 60\n"
	     "210 1 net_dev_xmit 1 ens3 60\n"
	     "300 1 consume_skb 1");
	assert_string_equal(table(run_json("tx"), "packets", "netns qdisc_ns driver_ns"),
			    HOST " 110 90\n");
}

TEST(identity_of_a_receive_follows_from_its_poll_or_its_netif_rx)
{
	boot_with_containers();
	emit_over_veth(100, 1, "veth1", "ens3");
	emit("200 0 softirq_entry 3\n"
	     "210 0 netif_receive_skb 1 ens3 200\n"
	     /* RPS brought this one from another CPU. */
	     "215 0 netif_receive_skb 3 ens3 202\n"
	     "220 0 napi_poll (no_device) 2 64\n"
	     "230 0 netif_receive_skb 2 ens3 201");
	emit("240 0 napi_poll ens3 1 64 napi=%" PRIu64, napi);
	emit("250 0 softirq_exit 3");
	assert_string_equal(table(run_json("rx"), "runs.0.packets", "len netns"),
			    "200 11\n202 -\n201 " HOST "\n");
	assert_has(run("rx"), "len=202) ens3 (netns unknown)\n");
	assert_string_equal(row(run_json("stats dev=ens3 netns=host"), "stats.0",
				"netns polls stages.softirq_to_receive.count"),
			    HOST " 1 1");
}

TEST(identity_of_a_macvlan_with_the_name_of_its_lower_device)
{
	for (unsigned macvlans = 1; macvlans <= 2; macvlans++) {
		BOOT(0);
		nic = fake_device(kernel, "ens3", 1);
		for (unsigned i = 1; i <= macvlans; i++)
			fake_stack(kernel,
				   fake_virtual_device(kernel, fake_namespace(kernel, i), "ens3",
						       "macvlan"),
				   nic);
		emit("100 0 net_dev_queue 1 ens3 60\n"
		     "110 0 net_dev_start_xmit 1 ens3 60");
		emit_send(120, 0, 1, "ens3", 60);
		emit("150 0 net_dev_xmit 1 ens3 60\n"
		     "200 0 consume_skb 1");
		assert_string_equal(sent(""), text_of("ens3 " HOST " freed\nens3 %s freed\n",
						      macvlans == 1 ? "1" : "-"));
	}
}

TEST(identity_dev_covers_all_that_lies_below)
{
	BOOT(0);

	uint64_t bridge = fake_virtual_device(kernel, 0, "br0", "bridge");
	uint64_t bond = fake_virtual_device(kernel, 0, "bond0", "bond");

	fake_stack(kernel, bridge, bond);
	fake_stack(kernel, bond, fake_device(kernel, "ens3", 1));
	emit_send(100, 0, 1, "ens3", 60);
	emit_send(200, 0, 2, "eth0", 60);
	assert_string_equal(sent("dev=br0"), "ens3 " HOST " in_driver\n");
	assert_string_equal(table(run_json("state bond0"), "devices", "name"), "bond0\nens3\n");
	/* Only damage makes a circle. */
	fake_stack(kernel, bond, bridge);
	assert_string_equal(table(run_json("state bond0"), "devices", "name"),
			    "br0\nbond0\nens3\n");
}

TEST(identity_an_empty_list_is_damage)
{
	BOOT(0);
	fake_list_init(kernel,
		       fake_at(kernel, fake_lookup(kernel, "init_net"), "net.dev_base_head"));
	fake_namespace(kernel, 11);
	assert_has(run("state"), "it has no loopback device");
	run("diagnose");
	assert_int_equal(kernel->status, STATUS_UNKNOWN);

	BOOT(0);
	fake_list_init(kernel, fake_lookup(kernel, "net_namespace_list"));
	assert_has(run("state"), "the list of network namespaces is damaged");
	run("diagnose");
	assert_int_equal(kernel->status, STATUS_UNKNOWN);
}

TEST(identity_stats_ranks_a_host_with_many_devices)
{
	BOOT(0);
	for (unsigned i = 1; i <= 30; i++) {
		fake_veth(kernel, fake_namespace(kernel, i), "eth0", text_of("veth%u", i));
		for (unsigned packet = 0; packet < (i == 7 ? 3 : 2); packet++)
			emit_over_veth(100 * i + 10 * packet, 1, "eth0", text_of("veth%u", i));
	}
	emit_send(9000, 0, 2, "eth0", 60);

	const char *text = run("stats");

	assert_has(text, "slowest\neth0 (host) ");
	assert_has(strstr(text, "(netns "), "and 11 more");
	assert_true(starts_with(strstr(text, "(netns "), "(netns 7)"));
	assert_has(run("stats all"), "eth0 (netns 30)\n  stage");
	assert_int_equal(cJSON_GetArraySize(at(run_json("stats"), "stats")), 31);
}
