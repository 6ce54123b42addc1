// SPDX-License-Identifier: GPL-2.0-or-later
/* The two charts, to the byte, on every layout and kind of machine. */
#include "check.h"

static const char rx_chart[] =
	"79074.756672832sec cpu=1\n"
	"irq_entry(+0.000000msec,irq=77:eth3)\n"
	"         |------------softirq_raise(+0.001277msec)\n"
	"irq_exit (+0.002278msec)     |\n"
	"                             |\n"
	"                      softirq_entry(+0.003562msec)\n"
	"                             |\n"
	"                             |---netif_receive_skb(+0.006279msec,len=100)\n"
	"                             |            |\n"
	"                             |   skb_copy_datagram_iovec(+0.038778msec, 2285:sshd)\n"
	"                             |\n"
	"                      napi_poll_exit(+0.017160msec, eth3)\n"
	"                             |\n"
	"                      softirq_exit(+0.018248msec)\n"
	"\n";

static const char tx_chart[] =
	"   dev    len      dev_queue_xmit|----------|dev_hard_start_xmit|-----|free_skb\n"
	"                         |             |                           |\n"
	"   eth3   114  79044.417123332sec     0.005242msec          0.103843msec\n"
	"   eth3   114  79044.580090422sec     0.002306msec          0.103632msec\n"
	"\n"
	"2 queued: 2 freed, 0 dropped, 0 segmented, 0 in qdisc, 0 in driver, 0 end not seen\n";

static void emit_examples(void)
{
	bool old_names = kernel->features & HAS_FIRST_PATCH_SET;

	fake_device(kernel, "eth3", 1);
	fake_task(kernel, 2285, "sshd", true);
	emit("79044.417123332 0 net_dev_queue 0x1000 eth3 114\n"
	     "79044.417125000 0 net_dev_start_xmit 0x1000 eth3 114\n"
	     "79044.417128574 0 net_dev_xmit 0x1000 eth3 114\n"
	     "79044.417232417 1 %s 0x1000\n"
	     "79044.580090422 0 net_dev_queue 0x1000 eth3 114\n"
	     "79044.580091000 0 net_dev_start_xmit 0x1000 eth3 114\n"
	     "79044.580092728 0 net_dev_xmit 0x1000 eth3 114\n"
	     "79044.580196360 1 consume_skb 0x1000",
	     old_names ? "dev_kfree_skb_irq" : "consume_skb");
	emit("79074.756672832 1 irq_handler_entry 77 eth3\n"
	     "79074.756674109 1 softirq_raise 3\n"
	     "79074.756675110 1 irq_handler_exit 77 1\n"
	     "79074.756676394 1 softirq_entry 3\n"
	     "79074.756679111 1 %s 0x2000 eth3 100\n"
	     "79074.756689992 1 napi_poll eth3 1 64\n"
	     "79074.756691080 1 softirq_exit 3\n"
	     "79074.756711610 0 skb_copy_datagram_iovec 0x2000 48 pid=2285",
	     old_names ? "net_dev_receive" : "netif_receive_skb");
}

static void check_examples(struct fake_machine machine)
{
	boot(machine);
	emit_examples();

	const char *warning =
		kernel->features & HAS_START_XMIT
			? ""
			: "warning: not recorded, so missing here: net_dev_start_xmit\n";

	assert_string_equal(run("rx"), rx_chart);
	assert_string_equal(run("tx"), text_of("%s%s", warning, tx_chart));
	assert_string_equal(run(""), text_of("%s%s%s", rx_chart, warning, tx_chart));
	assert_int_equal(kernel->status, STATUS_OK);
}

TEST(charts_on_every_layout)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++)
		check_examples((struct fake_machine){ .generation = era->name });
}

TEST(charts_on_every_machine)
{
	static const char *const generations[] = { "3.10", "rhel9", "6.12" };

	for (size_t i = 0; i < 8 * COUNT_OF(generations); i++)
		check_examples((struct fake_machine){ .generation = generations[i / 8],
						      .big_endian = i & 1,
						      .word_size = i & 2 ? 4 : 8,
						      .page_size = i & 4 ? 65536 : 4096 });
}

TEST(charts_never_cut_wide_values)
{
	BOOT(0);
	emit("12345678.000000001 0 net_dev_queue 1 enp175s0f1np1 185000\n"
	     "12345678.000000002 0 net_dev_start_xmit 1 enp175s0f1np1 185000\n"
	     "12345678.000000003 0 net_dev_xmit 1 enp175s0f1np1 185000\n"
	     "12346678.000000003 0 consume_skb 1");
	assert_has(run("tx"), "\nenp175s0f1np1 185000 12345678.000000001sec     0.000002msec"
			      "      1000000.000000msec\n");
}

TEST(charts_give_a_packet_with_no_end_one_bar)
{
	BOOT(0);
	emit_irq(1000, 0, "eth0");
	emit("1100 0 netif_receive_skb 1 eth0 52\n"
	     "1200 0 napi_poll eth0 1 64\n"
	     "1300 0 softirq_exit 3");
	assert_has(run("rx"),
		   "                             |---netif_receive_skb(+0.000100msec,len=52)\n"
		   "                             |\n"
		   "                      napi_poll_exit(+0.000200msec, eth0)\n");
}
