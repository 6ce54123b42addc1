// SPDX-License-Identifier: GPL-2.0-or-later
#include "load.h"

#define ADDRESSES_PER_CPU UINT64_C(64)
#define EVENTS_PER_PAGE 80
#define EVENT_GAP_NS 700
/* 64 GB of them. An odd stride reaches each once. */
#define PAGES (UINT64_C(1) << 24)
#define PAGE_STRIDE 10368889

struct load {
	struct traffic traffic;
	struct fake *kernel;
	struct fake_record record;
	uint64_t *times;
	uint64_t seed, events;
	uint32_t cpu, device_number;
	char device[16];
};

static uint32_t next_random(struct load *load)
{
	load->seed = load->seed * UINT64_C(6364136223846793005) + 1;
	return (uint32_t)(load->seed >> 33);
}

static void log_event(struct load *load, const char *event, uint8_t flags, uint64_t skb)
{
	struct fake_record *record = &load->record;

	fake_record_begin(load->kernel, record, event);
	fake_record_text(record, "name", load->device);
	fake_record_text(record, "dev_name", load->device);
	fake_record_set(record, "common_pid", 100);
	fake_record_set(record, "common_flags", flags);
	fake_record_set(record, "vec", SOFTIRQ_NET_RX);
	fake_record_set(record, "ret", 1);
	fake_record_set(record, "napi", load->kernel->base + UINT64_C(4096) * load->device_number);
	fake_record_set(record, "work", 1);
	fake_record_set(record, "budget", 64);
	fake_record_set(record, "len", 1000);
	fake_record_set(record, "skbaddr", skb);
	load->times[load->cpu] += 1 + next_random(load) % (2 * EVENT_GAP_NS);
	fake_record_write(record, load->cpu, NS_PER_SEC + load->times[load->cpu]);
	load->events++;
}

/* Sixteen skbs share a page, and a machine's pages come in no order. */
static uint64_t address_of(const struct load *load, uint64_t packet, bool is_answer)
{
	const struct traffic *traffic = &load->traffic;

	if (traffic->fate == ALL_FINISH)
		return load->kernel->base + 512 * (packet % (traffic->cpus * ADDRESSES_PER_CPU)) +
		       (is_answer ? 256 : 0);

	uint64_t skb = 2 * packet + is_answer;

	return load->kernel->base + 4096 * (skb / 16 * PAGE_STRIDE % PAGES) + 256 * (skb % 16);
}

static void log_run(struct load *load, uint64_t first, uint64_t end)
{
	log_event(load, "irq_handler_entry", IN_HARDIRQ, 0);
	log_event(load, "softirq_raise", IN_HARDIRQ, 0);
	log_event(load, "irq_handler_exit", IN_HARDIRQ, 0);
	log_event(load, "softirq_entry", IN_SOFTIRQ, 0);
	for (uint64_t packet = first; packet < end; packet++)
		log_event(load, "netif_receive_skb", IN_SOFTIRQ, address_of(load, packet, false));
	log_event(load, "napi_poll", IN_SOFTIRQ, 0);
	log_event(load, "softirq_exit", IN_SOFTIRQ, 0);
}

/* One interrupt brings `burst` packets, and a task reads and answers each. */
static void log_exchange(struct load *load, uint64_t first)
{
	const uint64_t end = first + load->traffic.burst;
	const enum fate fate = load->traffic.fate;

	if (fate != NONE_SENT)
		log_run(load, first, end);
	for (uint64_t packet = first; packet < end && fate != NONE_READ; packet++) {
		const uint64_t answer = address_of(load, packet, true);

		if (fate == ALL_FINISH)
			log_event(load, "skb_copy_datagram_iovec", 0,
				  address_of(load, packet, false));
		log_event(load, "net_dev_queue", 0, answer);
		if (fate == NONE_SENT)
			continue;
		log_event(load, "net_dev_start_xmit", 0, answer);
		log_event(load, "net_dev_xmit", 0, answer);
		if (fate == ALL_FINISH)
			log_event(load, "consume_skb", 0, answer);
	}
}

struct fake *busy_machine(struct traffic traffic)
{
	const uint32_t cpus = traffic.cpus, devices = traffic.devices;
	struct fake_machine machine = { .cpus = cpus,
					.ring_pages = traffic.events / cpus / EVENTS_PER_PAGE + 2 };
	struct load load = { .traffic = traffic, .kernel = fake_boot(machine), .seed = 1 };

	load.times = scope_array(&load.kernel->scope, cpus, uint64_t);
	for (uint32_t i = 0; i < devices; i++) {
		snprintf(load.device, sizeof(load.device), "veth%05u", i);
		fake_device(load.kernel, load.device, 1);
	}
	for (uint64_t i = 0; load.events < traffic.events; i++) {
		load.cpu = (uint32_t)(i % cpus);
		load.device_number = (uint32_t)((uint64_t)next_random(&load) * devices >> 31);
		snprintf(load.device, sizeof(load.device), "veth%05u", load.device_number);
		log_exchange(&load, i * traffic.burst);
	}
	fake_sync(load.kernel);
	return load.kernel;
}

uint64_t bytes_logged(const struct fake *kernel)
{
	const struct fake_ring *ring = kernel->top->ring;
	uint64_t bytes = 0;

	for (uint32_t cpu = 0; cpu < kernel->machine.cpus; cpu++)
		for (size_t page = 0; page < ring->pages; page++)
			bytes += ring->cpus[cpu].circle[page].written;
	return bytes;
}
