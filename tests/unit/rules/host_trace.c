// SPDX-License-Identifier: GPL-2.0-or-later
/* The trace of a host for the rules. */
#include "rules/built.h"

void event_at(uint64_t time, unsigned cpu, const char *format, ...)
{
	va_list args;

	if (built.variations & WITHOUT_TRACE)
		return;
	if (!built.traced)
		emit("%" PRIu64 " %d napi_poll dev_name=lo napi=1 work=0 budget=64",
		     TRACE_START + skew(), SIBLING_CPU);
	built.traced = true;
	va_start(args, format);
	emit("%" PRIu64 " %u %s", time + skew(), cpu, scope_vprintf(SCOPE, format, args));
	va_end(args);
}

uint64_t send_at(uint64_t time, unsigned cpu, int32_t queue)
{
	uint64_t skb = new_address();

	event_at(time, cpu, "net_dev_queue %" PRIu64 " eth0 1000", skb);
	event_at(time + 10, cpu, "net_dev_start_xmit %" PRIu64 " eth0 1000 %d", skb, queue);
	event_at(time + 20, cpu, "net_dev_xmit %" PRIu64 " eth0 1000 0", skb);
	return skb;
}

void poll_at(uint64_t time, unsigned cpu, int32_t queue, uint64_t skb, unsigned packets)
{
	event_at(time, cpu, "irq_handler_entry %d %s", irq_of(queue)->number, irq_of(queue)->name);
	event_at(time + 10, cpu, "softirq_raise 3");
	event_at(time + 20, cpu, "irq_handler_exit %d 1", irq_of(queue)->number);
	event_at(time + 30, cpu, "softirq_entry 3");
	if (skb)
		event_at(time + 40, cpu, "consume_skb %" PRIu64, skb);
	for (unsigned i = 0; i < packets; i++)
		event_at(time + 50, cpu, "netif_receive_skb %" PRIu64 " eth0 100", new_address());
	event_at(time + 60, cpu, "napi_poll eth0 %u 64 napi=%" PRIu64, packets,
		 napi_of(queue)->address);
	event_at(time + 70, cpu, "softirq_exit 3");
}

void complete_at(uint64_t time, int32_t queue)
{
	unsigned cpu = (unsigned)irq_of(queue)->cpu;

	poll_at(time + 1000, cpu, queue, send_at(time, cpu, queue), 0);
}

void cross_veth_at(uint64_t time, unsigned cpu, bool outwards)
{
	const char *from = outwards ? "eth0" : "veth0", *to = outwards ? "veth0" : "eth0";
	uint64_t skb = new_address();

	event_at(time, cpu, "net_dev_queue %" PRIu64 " %s 114", skb, from);
	event_at(time + 10, cpu, "net_dev_start_xmit %" PRIu64 " %s 114 0", skb, from);
	event_at(time + 20, cpu, "netif_rx %" PRIu64 " %s 100", skb, to);
	event_at(time + 25, cpu, "softirq_raise 3");
	event_at(time + 30, cpu, "net_dev_xmit %" PRIu64 " %s 114 0", skb, from);
	event_at(time + 40, cpu, "softirq_entry 3");
	event_at(time + 50, cpu, "netif_receive_skb %" PRIu64 " %s 100", skb, to);
	event_at(time + 60, cpu, "consume_skb %" PRIu64, skb);
	event_at(time + 70, cpu, "napi_poll (no_device) 1 64 napi=2");
	event_at(time + 80, cpu, "softirq_exit 3");
}

void use_recorder(void)
{
	fake_event(kernel, "ftrace", "print", "unsigned long ip:w, char[200] buf:200", "");
	fake_instance(kernel, "netdev_times", 0);
	fake_enable_network(kernel);
	fake_enable(kernel, "print", true);
}

void mark_at(uint64_t time, const char *kind, const char *rest)
{
	struct fake_record record;
	const char *line = text_of("netdev-times-record: %s: eth0 netns=%u ifindex=2 %s\n", kind,
				   FAKE_HOST_NETNS, rest);

	if (built.variations & WITHOUT_TRACE)
		return;
	event_at(time, 1, "softirq_raise 1");
	fake_record_begin(kernel, &record, "print");
	memcpy(fake_record_field(&record, "buf"), line, strlen(line) + 1);
	fake_record_write(&record, 1, time + skew());
}

void trace_lightly(void)
{
	static const char *const events[] = {
		"net_dev_queue",	  "net_dev_start_xmit", "net_dev_xmit",
		"netif_receive_skb",	  "netif_rx",		"consume_skb",
		"skb_copy_datagram_iovec"
	};

	for (size_t i = 0; i < COUNT_OF(events); i++)
		fake_never_enable(kernel, events[i]);
}

void keep_awake(unsigned cpu, uint64_t from, uint64_t until)
{
	for (uint64_t time = from; time <= until; time += 100 * MS)
		event_at(time, cpu, "softirq_raise 1");
}
