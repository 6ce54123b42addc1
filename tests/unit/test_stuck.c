// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets in a qdisc: their headers, and what a damaged queue yields. */
#include "check.h"

#define MACS "525400000002525400000001"
#define IPV4(protocol)                                                                             \
	"4500004000010000"                                                                         \
	"40" protocol "00000a0000010a000002"
#define INNER_IPV4                                                                                 \
	"4500001c00010000"                                                                         \
	"40110000c0a80001c0a80002"
#define IPV6(next)                                                                                 \
	"600000000020" next "40fd000000000000000000000000000001fd000000000000000000000000000002"
#define UDP(port) "1388" port "00100000"
#define DATAGRAM MACS "0800" IPV4("11") UDP("0035")
#define HEADROOM 16

static uint64_t qdisc, last;

static void begin(struct fake_machine machine)
{
	boot(machine);
	fake_members(kernel, "sk_buff",
		     "next:w prev:w sk:w tstamp:8 cb:8[6] len:4 data_len:4 queue_mapping:2 "
		     "protocol:2 network_header:2 mac_header:2 vlan_tci:2");
	fake_members(kernel, "sk_buff",
		     machine.word_size == 4 ? "end:w head:w data:w" : "end:4 head:w data:w");
	fake_members(kernel, "skb_frag", "netmem:w len:4 offset:4");
	fake_members(kernel, "skb_shared_info",
		     "nr_frags:1 gso_size:2 gso_segs:2 frag_list:w gso_type:4 frags:skb_frag[17]");
	qdisc = fake_value(kernel,
			   fake_value(kernel, fake_device(kernel, "eth1", 1), "net_device._tx"),
			   "netdev_queue.qdisc");
	last = fake_at(kernel, qdisc, "Qdisc.q");
}

/* Each has a page to itself, so that one can be left out of the dump. */
static uint64_t new_skb(const char *hex)
{
	size_t size = strlen(hex) / 2, end = (HEADROOM + size + 7) / 8 * 8;
	uint64_t skb = fake_alloc(kernel, 4096, 4096), head = skb + 256;

	for (size_t i = 0; i < size; i++)
		fake_put(kernel, head + HEADROOM + i, 1,
			 strtoul(text_of("%.2s", hex + 2 * i), NULL, 16));
	fake_set(kernel, skb, "sk_buff.head", head);
	fake_set(kernel, skb, "sk_buff.data", head + HEADROOM);
	fake_set(kernel, skb, "sk_buff.mac_header", HEADROOM);
	fake_set(kernel, skb, "sk_buff.len", size);
	fake_set(kernel, skb, "sk_buff.end", kernel->machine.word_size == 4 ? head + end : end);
	return skb;
}

static void count_one_more(void)
{
	uint64_t list = fake_at(kernel, qdisc, "Qdisc.q");

	fake_set(kernel, list, "qdisc_skb_head.qlen",
		 fake_value(kernel, list, "qdisc_skb_head.qlen") + 1);
}

static uint64_t enqueue(const char *hex)
{
	uint64_t skb = new_skb(hex);

	fake_set(kernel, last, "sk_buff.next", skb);
	count_one_more();
	return last = skb;
}

static const char *in_full(uint64_t skb, const char *options)
{
	return run(text_of("stuck skb=%" PRIx64 " %s", skb, options));
}

TEST(stuck_decodes_each_kind_of_header_and_no_byte_behind_it)
{
	static const struct {
		const char *hex, *text;
	} packets[] = {
		{ MACS "88a8a005810000070800" IPV4(
			  "06") "138813890000000100000002601802000000000001010101",
		  "  vlan 5, priority 5, type 0x8100\n  vlan 7, priority 0, type 0x0800\n"
		  "  ipv4 10.0.0.1 > 10.0.0.2, length 64, id 1, ttl 64, tos 0x0\n"
		  "  tcp 5000 > 5001, PSH|ACK, seq 1, ack 2, window 512, header 24\n" },
		{ MACS "08060001080006040001525400000001"
		       "0a0000010000000000000a000002",
		  "  arp who has 10.0.0.2, tell 10.0.0.1\n" },
		{ MACS "0800" IPV4("01") "0800000000010001", "  icmp type 8, code 0\n" },
		{ MACS "86dd" IPV6("00") "3a00000000000000"
					 "8000000000010001",
		  "  icmpv6 type 128, code 0\n" },
		{ MACS "0800" IPV4("11") UDP("12b5") "0800000000002a00" MACS
						     "0800" INNER_IPV4 UDP("0035"),
		  "udp 192.168.0.1:5000 > 192.168.0.2:53 in udp 10.0.0.1:5000 > 10.0.0.2:4789" },
		{ MACS "86dd" IPV6("11") UDP("17c1") "0100080000002b00"
						     "01020300" INNER_IPV4 UDP("0035"),
		  "  geneve vni 43\n  ipv4 192.168.0.1 > 192.168.0.2" },
		/* A later fragment has no ports, and a protocol that is not known no header. */
		{ MACS "0800"
		       "45000040000100b9"
		       "401100000a0000010a000002",
		  "offset 1480\n" },
		{ MACS "0800" IPV4("2f"), "gre 10.0.0.1 > 10.0.0.2" },
		{ MACS "88cc", "type 0x88cc" },
	};

	for (int form = 0; form < 3; form++) {
		begin((struct fake_machine){ .big_endian = form == 1,
					     .word_size = form == 2 ? 4 : 8 });
		for (size_t i = 0; i < COUNT_OF(packets); i++) {
			uint64_t skb = enqueue(text_of("%sfeedfacefeedface", packets[i].hex));

			assert_has(in_full(skb, ""), packets[i].text);
			assert_lacks(in_full(skb, "json"), "feedface");
			assert_has(in_full(skb, "payload"), "payload starts feedfacefeedface\n");
		}
	}
}

TEST(stuck_takes_no_payload_for_a_tunnel_because_of_its_port)
{
	begin((struct fake_machine){ 0 });
	assert_has(
		in_full(enqueue(MACS "0800" IPV4("11") UDP("12b5") "0800000000002a00" MACS "1234"),
			"payload"),
		"length 16\n  payload starts 0800000000002a00");
}

TEST(stuck_copies_fragments_up_to_the_first_that_the_dump_lacks)
{
	begin((struct fake_machine){ 0 });
	fake_enumerator(kernel, "SKB_GSO_UDP_L4", 1 << 17);

	uint64_t skb = enqueue(DATAGRAM "01"), chained = new_skb("0405");
	uint64_t shared =
		fake_value(kernel, skb, "sk_buff.head") + fake_value(kernel, skb, "sk_buff.end");
	uint64_t fragment = fake_at(kernel, shared, "skb_shared_info.frags");
	uint64_t page = fake_alloc(kernel, 8, 8), memory = fake_alloc(kernel, 8192, 4096);

	fake_put(kernel, page, 8, memory);
	fake_put(kernel, memory + 4095, 1, 2);
	fake_put(kernel, memory + 4096, 1, 3);
	fake_set(kernel, fragment, "skb_frag.netmem", page);
	fake_set(kernel, fragment, "skb_frag.offset", 4095);
	fake_set(kernel, fragment, "skb_frag.len", 2);
	fake_set(kernel, shared, "skb_shared_info.nr_frags", 1);
	fake_set(kernel, shared, "skb_shared_info.frag_list", chained);
	fake_set(kernel, shared, "skb_shared_info.gso_size", 2);
	fake_set(kernel, shared, "skb_shared_info.gso_segs", 3);
	fake_set(kernel, shared, "skb_shared_info.gso_type", 1 << 17 | 1 << 30);
	fake_set(kernel, skb, "sk_buff.vlan_tci", 0x7007);
	fake_set(kernel, skb, "sk_buff.len", 47);
	fake_set(kernel, skb, "sk_buff.data_len", 4);
	assert_has(in_full(skb, ""), "len 47, 43 linear, fragments 1 and a frag_list; gso_size 2, "
				     "gso_segs 3, gso_type UDP_L4|0x40000000\n");
	assert_has(in_full(skb, ""), "vlan 7, priority 3, offloaded");
	assert_has(in_full(skb, "payload"), "payload starts 0102030405\n");
	fake_exclude(kernel, memory + 4096);
	assert_has(in_full(skb, "payload"), "payload starts 0102\n");
}

TEST(stuck_lists_a_requeued_packet_first_in_either_form)
{
	for (int is_list = 0; is_list < 2; is_list++) {
		begin((struct fake_machine){ 0 });
		enqueue(DATAGRAM);

		uint64_t head = fake_at(kernel, qdisc, "Qdisc.gso_skb"),
			 skb = new_skb(DATAGRAM "00");

		fake_set(kernel, head, "sk_buff_head.next", skb);
		fake_set(kernel, skb, "sk_buff.next", is_list ? head : 0);
		count_one_more();
		assert_string_equal(table(run_json("stuck"), "stuck", "where place len flow.dport"),
				    "qdisc gso_skb of pfifo 43 53\nqdisc pfifo 42 53\n");
		assert_lacks(run("stuck"), "eth1: qdisc");
	}
}

TEST(stuck_yields_what_a_broken_list_reaches_and_says_so)
{
	for (int damage = 0; damage < 4; damage++) {
		begin((struct fake_machine){ 0 });

		uint64_t first = enqueue(DATAGRAM), second = enqueue(DATAGRAM),
			 third = enqueue(DATAGRAM);

		if (damage == 0)
			fake_set(kernel, second, "sk_buff.next", first);
		else if (damage == 1)
			fake_exclude(kernel, third);
		else if (damage == 2)
			fake_set(kernel, third, "sk_buff.len", 100000);
		else
			fake_set(kernel, second, "sk_buff.next", 0);
		assert_has(run("stuck"), "at least 2 packets waiting");
		assert_has(run("stuck"),
			   damage < 3 ? "counts 3 packets, and 2 were found: a list is broken"
				      : "counts 3 packets, and 2 were found: a CPU was");
	}
}

TEST(stuck_names_the_command_that_loads_a_qdiscs_types)
{
	begin((struct fake_machine){ 0 });

	uint64_t ops = fake_new(kernel, "Qdisc_ops");

	memcpy(fake_bytes(kernel, fake_at(kernel, ops, "Qdisc_ops.id")), "sfq", sizeof("sfq"));
	fake_set(kernel, qdisc, "Qdisc.ops", ops);
	count_one_more();
	assert_has(run("stuck"), "counts 1 packet, and 0 were found: `mod -s sch_sfq` loads");
}

TEST(stuck_tx_takes_a_flow_from_the_dump_only_if_the_queue_has_not_moved_on)
{
	for (int moved_on = 0; moved_on < 2; moved_on++) {
		begin((struct fake_machine){ 0 });
		fake_task(kernel, 7, "client", true);
		emit_send(100, 0, 1, "eth1", 42);
		emit("200 0 consume_skb 1");
		emit("1000 0 net_dev_queue 0x%" PRIx64 " eth1 42 pid=7", enqueue(DATAGRAM));
		emit("2000 0 net_dev_queue 0x%" PRIx64 " eth1 42",
		     moved_on ? 2 : enqueue(DATAGRAM));
		emit_irq(2 * NS_PER_SEC, 1, "eth0");
		assert_string_equal(
			row(run_json("tx"), "unfinished.0.in_qdisc", "first_pid first_comm"),
			"7 client");
		check_text(run("tx"), "10.0.0.2:53", !moved_on, __FILE__, __LINE__);
		check_text(run("stuck"), "7:client", !moved_on, __FILE__, __LINE__);
	}
}

TEST(stuck_tx_says_what_sets_the_first_packet_apart)
{
	static const struct {
		unsigned len;
		const char *fields, *text;
	} cases[] = {
		{ 100, "", "-" },
		{ 9000, "gso_size=1448",
		  "the first with GSO, the largest (they had up to 1500 bytes)" },
		{ 100, "vlan_tagged=1", "it is the first with a VLAN tag" },
		{ 100, "ip_summed=3", "it is the first with an offloaded checksum" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		BOOT();
		emit_send(100, 0, 1, "eth0", 1500);
		emit("200 0 consume_skb 1");
		emit("300 0 net_dev_queue 2 eth0 %u", cases[i].len);
		emit("310 0 net_dev_start_xmit 2 eth0 %u %s", cases[i].len, cases[i].fields);
		emit("320 0 net_dev_xmit 2 eth0 %u", cases[i].len);
		assert_has(row(run_json("tx"), "unfinished.0", "difference"), cases[i].text);
	}
}
