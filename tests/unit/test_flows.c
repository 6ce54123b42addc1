// SPDX-License-Identifier: GPL-2.0-or-later
/* Addresses and ports from the recorder's probes. What is not known matches nothing. */
#include "check.h"

#define MACS "020000000002 020000000001 "
#define PORTS "1388 0035 0010 0000 "
#define V4_ADDRESSES "0a000001 0a000002 "
#define V6_ADDRESSES "fd000000000000000000000000000001 fd000000000000000000000000000002 "
#define IPV4(first, fragment, protocol)                                                            \
	first "00 0064 0001" fragment "40" protocol "0000" V4_ADDRESSES
#define IPV6(next) "60000000 0040" next "40" V6_ADDRESSES
#define UDP4 IPV4("45", "4000", "11") PORTS

#define V4_FLOW "udp 10.0.0.1:5000 > 10.0.0.2:53"
#define V6_FLOW "udp [fd00::1]:5000 > [fd00::2]:53"
#define LENGTH 200

struct sample {
	uint16_t protocol;
	/* Where the network header starts, and how much of the packet is not in its pages. */
	unsigned network_at, linear;
	const char *hex, *flow;
};

static void emit_header(const char *event, uint64_t time, unsigned skb, struct sample sample)
{
	struct fake_record record;

	fake_record_begin(kernel, &record, event);
	fake_record_set(&record, "skbaddr", skb);
	fake_record_set(&record, "len", LENGTH);
	fake_record_set(&record, "data_len", sample.linear ? LENGTH - sample.linear : 0);
	fake_record_set(&record, "head", 0x90001000);
	fake_record_set(&record, "data", 0x90001040);
	fake_record_set(&record, "nh", 0x40 + sample.network_at);
	fake_record_field(&record, "proto")[0] = (unsigned char)(sample.protocol >> 8);
	fake_record_field(&record, "proto")[1] = (unsigned char)sample.protocol;

	unsigned char *byte = fake_record_field(&record, "w0");

	for (const char *hex = sample.hex; *(hex += strspn(hex, " ")); hex += 2)
		*byte++ = (unsigned char)strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	fake_record_write(&record, 0, time);
}

static void check_samples(bool outgoing, const struct sample *samples, size_t count)
{
	for (size_t i = 0; i < 2 * count; i++) {
		struct sample sample = samples[i / 2];

		BOOT(.big_endian = i % 2);
		fake_address_probes(kernel);
		emit("100 0 %s 1 eth0 %d", outgoing ? "net_dev_queue" : "netif_receive_skb",
		     LENGTH);
		emit_header(outgoing ? "tx_header" : "rx_header", 110, 1, sample);

		const char *text = run(outgoing ? "tx" : "rx");

		if (sample.flow)
			assert_has(text, text_of(" %s\n", sample.flow));
		else
			assert_lacks(text, " > ");
		check_text(run("port=53"), " > ", sample.flow && strstr(sample.flow, ":53"),
			   __FILE__, __LINE__);
		assert_lacks(run("port=16"), " > ");
	}
}

TEST(flow_of_a_received_packet)
{
	static const struct sample samples[] = {
		{ 0x0800, 0, 0, UDP4, V4_FLOW },
		{ 0x0800, 0, 0, IPV4("47", "0000", "06") "01010101 01010100" PORTS,
		  "tcp 10.0.0.1:5000 > 10.0.0.2:53 no flags seq 1048576:1048648" },
		{ 0x0800, 0, 0, IPV4("45", "2000", "11") PORTS, V4_FLOW },
		{ 0x0800, 0, 0, IPV4("45", "00b9", "11") PORTS, "udp 10.0.0.1 > 10.0.0.2" },
		{ 0x0800, 0, 0, IPV4("45", "0000", "01") PORTS, "icmp 10.0.0.1 > 10.0.0.2" },
		{ 0x0800, 0, 22, UDP4, "udp 10.0.0.1 > 10.0.0.2" },
		{ 0x0800, 0, 19, UDP4, NULL },
		{ 0x0800, 0, 0, IPV4("44", "0000", "11") PORTS, NULL },
		{ 0x0800, 0, 0, IPV6("11") PORTS, NULL },
		{ 0x0806, 0, 0, UDP4, NULL },
		{ 0x8100, 0, 0, "0007 0800" UDP4, V4_FLOW },
		{ 0x88a8, 0, 0, "0007 8100 0008 86dd" IPV6("11") PORTS, V6_FLOW },
		{ 0x8100, 0, 0, "0007 0806" UDP4, NULL },
		{ 0x86dd, 0, 0, IPV6("00") "3c00 0000 00000000 1100 0000 00000000" PORTS, V6_FLOW },
		{ 0x86dd, 0, 0, IPV6("2c") "1100 0001 00000007" PORTS, V6_FLOW },
		{ 0x86dd, 0, 0, IPV6("2c") "1100 05c8 00000007" PORTS, "udp fd00::1 > fd00::2" },
		{ 0x86dd, 0, 0, IPV6("2c") "3c00 05c8 00000007 1100 0000 00000000" PORTS,
		  "unknown fd00::1 > fd00::2" },
		{ 0x86dd, 0, 0, IPV6("33") "1102 0000 00000001 00000001 00000000" PORTS, V6_FLOW },
		{ 0x86dd, 0, 0, IPV6("2b") "1108 0000 00000000" PORTS, "udp fd00::1 > fd00::2" },
		{ 0x86dd, 0, 0, IPV6("32") PORTS, "esp fd00::1 > fd00::2" },
	};

	check_samples(false, samples, COUNT_OF(samples));
}

TEST(flow_of_a_sent_packet)
{
	static const struct sample samples[] = {
		{ 0x0800, 14, 0, MACS "0800" UDP4, V4_FLOW },
		{ 0x0003, 14, 0, MACS "86dd" IPV6("11") PORTS, V6_FLOW },
		{ 0x0800, 14, 0, MACS "0806" UDP4, NULL },
		{ 0x8100, 18, 0, MACS "8100 0007 0800" UDP4, V4_FLOW },
		{ 0x8100, 14, 0, MACS "8100 0007 0800" UDP4, V4_FLOW },
		{ 0x0800, 0, 0, UDP4, V4_FLOW },
		{ 0x0800, 4, 0, "08000000" UDP4, V4_FLOW },
		{ 0x0800, 14, 14, MACS "0800" UDP4, NULL },
		{ 0x0800, 65000, 0, UDP4, NULL },
		{ 0x0800, -2U, 0, UDP4, NULL },
	};

	check_samples(true, samples, COUNT_OF(samples));
}

/* The words of the only probe's record, as hex in the packet's order, less the zeros at the end. */
static const char *bytes_shown(const char *options)
{
	const char *text = run(text_of("events json %s", options)), *hex = "";
	size_t length = 0;

	for (size_t word = 0; word < 11; word++) {
		const char *field = text_of("\"w%zu\":", word);
		unsigned char bytes[8];

		fake_store(kernel, bytes, 8,
			   strtoull(strstr(text, field) + strlen(field), NULL, 10));
		for (size_t i = 0; i < 8; i++) {
			hex = text_of("%s%02x", hex, bytes[i]);
			length = bytes[i] ? strlen(hex) : length;
		}
	}
	return text_of("%.*s", (int)length, hex);
}

TEST(flow_records_show_headers_and_nothing_past_the_packet)
{
	/* Each has so many bytes of headers. Every byte behind those in `hex` is 0xee. */
	static const struct {
		struct sample sample;
		size_t headers;
	} cases[] = {
		{ { 0x0800, 14, 0, MACS "0800" IPV4("45", "4000", "11"), NULL }, 42 },
		{ { 0x0800, 14, 43, MACS "0800" IPV4("45", "4000", "11"), NULL }, 42 },
		{ { 0x0800, 14, 38, MACS "0800" IPV4("45", "4000", "11"), NULL }, 38 },
		{ { 0x0800, 14, 0, MACS "0800" IPV4("45", "00b9", "11"), NULL }, 34 },
		{ { 0x0800, 14, 0, MACS "0800" IPV4("45", "4000", "32"), NULL }, 34 },
		{ { 0x0800, 14, 0, MACS "0800" IPV4("45", "4000", "11") "1388 12b5", NULL }, 42 },
		{ { 0x0800, 14, 0, MACS "0800" IPV4("45", "4000", "06") PORTS "00000000 50", NULL },
		  54 },
		{ { 0x86dd, 14, 0, MACS "86dd" IPV6("06") PORTS "00000000 a0", NULL }, 88 },
		{ { 0x88cc, 14, 0, MACS "88cc", NULL }, 14 },
		{ { 0x0800, 4, 0, "08000000" IPV4("45", "4000", "11"), NULL }, 32 },
		{ { 0x0800, 40, 0, "", NULL }, 0 },
		{ { 0x0800, 65000, 0, "", NULL }, 0 },
	};

	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		struct sample sample = cases[i / 2].sample;
		char hex[2 * 88 + 1] = "";
		size_t length = 0;

		for (const char *digit = sample.hex; *digit; digit++)
			if (*digit != ' ')
				hex[length++] = *digit;
		memset(hex + length, 'e', sizeof(hex) - 1 - length);
		sample.hex = hex;
		BOOT(.big_endian = i % 2);
		fake_address_probes(kernel);
		emit("100 0 net_dev_queue 1 eth0 %d", LENGTH);
		emit_header("tx_header", 110, 1, sample);
		assert_string_equal(bytes_shown(""),
				    text_of("%.*s", 2 * (int)cases[i / 2].headers, hex));
		assert_string_equal(
			bytes_shown("payload"),
			text_of("%.*s", 2 * (int)(sample.linear ? sample.linear : 88), hex));
	}
}

static const struct sample v4 = { 0x0800, 0, 0, UDP4, NULL };
static const struct sample v6 = { 0x86dd, 0, 0, IPV6("11") PORTS, NULL };

static const char *addresses_matching(const char *options)
{
	return table(run_json(text_of("tx %s", options)), "packets", "skbaddr");
}

TEST(flow_filters)
{
	static const char *const cases[][2] = {
		{ "src=10.0.0.1", "0x1\n" },
		{ "src=10.0.0.2", "" },
		{ "dst=10.0.0.3/31", "0x1\n" },
		{ "dst=10.0.0.1/31", "" },
		{ "src=0.0.0.0/0", "0x1\n" },
		{ "src=::/0", "0x2\n" },
		{ "dst=[FD00::2]", "0x2\n" },
		{ "dst=a00:2::/32", "" },
		{ "port=5000", "0x1\n0x2\n" },
		{ "port=0", "" },
		{ "src=fd00::/8 dst=10.0.0.2", "" },
		{ "dst=10.0.0.2:53", "0x1\n" },
		{ "dst=10.0.0.2:5000", "" },
		{ "src=[fd00::1]:5000", "0x2\n" },
		{ "dst=[fd00::2]:*", "0x2\n" },
		{ "dst=*:53", "0x1\n0x2\n" },
		{ "src=*:53", "" },
	};

	BOOT(0);
	emit("50 0 net_dev_queue 9 eth0 200\n"
	     "60 0 kfree_skb 9");
	assert_has(run("tx port=53"), "need the recorder's address probes");
	fake_address_probes(kernel);
	emit("100 0 net_dev_queue 1 eth0 200");
	emit_header("tx_header", 110, 1, v4);
	emit("200 0 net_dev_queue 2 eth0 200");
	emit_header("tx_header", 210, 2, v6);
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(addresses_matching(cases[i][0]), cases[i][1]);
}

TEST(flow_goes_to_its_own_packet_only)
{
	BOOT(0);
	fake_address_probes(kernel);
	/* Before its tracepoint; after it, behind an interrupt; missing at a reused address. */
	emit_header("tx_header", 90, 1, v4);
	emit("100 0 net_dev_queue 1 eth0 200\n"
	     "200 0 net_dev_queue 2 eth0 200\n"
	     "201 0 irq_handler_entry 1 timer\n"
	     "202 0 irq_handler_exit 1 1");
	emit_header("tx_header", 210, 2, v6);
	emit("300 1 kfree_skb 1\n"
	     "310 1 kfree_skb 2\n"
	     "400 0 net_dev_queue 1 eth0 200\n"
	     "500 0 net_dev_queue 2 eth0 200");
	emit_header("rx_header", 510, 2, v4);
	assert_string_equal(table(run_json("tx port=53"), "packets", "time flow.src"),
			    "0.000000100 10.0.0.1\n"
			    "0.000000200 fd00::1\n");
}

/* Each packet has LENGTH bytes, of which IP's header counts 100 and 60 are TCP's data. */
TEST(flow_of_tcp_has_flags_numbers_and_retransmissions)
{
	static const char *const cases[][3] = {
		{ "ffffffd0", "18", "PSH|ACK seq 4294967248:12 ack 7\n" },
		{ "0000000c", "10", "ACK seq 12:72 ack 7\n" },
		{ "ffffffd0", "18", "PSH|ACK seq 4294967248:12 ack 7 retransmission\n" },
		{ "00000084", "10", "ACK seq 132:192 ack 7\n" },
		{ "00000048", "10", "ACK seq 72:132 ack 7 retransmitted or reordered\n" },
		{ "00000010", "02", "SYN seq 16:76\n" },
		{ "00000010", "02", "SYN seq 16:76 retransmission\n" },
	};

	for (unsigned outgoing = 0; outgoing < 2; outgoing++) {
		BOOT(.big_endian = outgoing);
		fake_address_probes(kernel);
		for (unsigned i = 0; i < COUNT_OF(cases); i++) {
			const char *hex =
				text_of(IPV4("45", "4000", "06") "1388 0035 %s 00000007 50%s",
					cases[i][0], cases[i][1]);

			emit("%u 0 %s %u eth0 %d", 100 * i + 100,
			     outgoing ? "net_dev_queue" : "netif_receive_skb", i + 1, LENGTH);
			emit_header(outgoing ? "tx_header" : "rx_header", 100 * i + 110, i + 1,
				    (struct sample){ 0x0800, 0, 0, hex, NULL });
			emit("%u 0 consume_skb %u", 100 * i + 120, i + 1);
		}

		const char *text = run(outgoing ? "tx" : "rx");

		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			assert_has(text, cases[i][2]);
			text = strstr(text, cases[i][2]) + strlen(cases[i][2]);
		}
	}
}

TEST(flow_filters_pick_every_event_of_a_packet)
{
	BOOT();
	fake_address_probes(kernel);
	emit("100 0 net_dev_queue 1 eth0 %d", LENGTH);
	emit_header("tx_header", 110, 1, v4);
	emit("120 1 consume_skb 1\n130 1 consume_skb 1\n200 0 net_dev_queue 1 eth0 %d", LENGTH);
	emit_header("tx_header", 210, 1, v6);
	emit("220 0 consume_skb 1");
	assert_string_equal(table(run_json("events dst=10.0.0.2"), "events", "name"),
			    "net_dev_queue\ntx_header\nconsume_skb\n");
	assert_has(run("events dst=fd00::2"), "; ipv6 fd00::1 > fd00::2, payload 64, next header "
					      "17, hop limit 64; udp 5000 > 53, length 16\n");
}
