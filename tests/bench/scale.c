// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The same traffic on a small and on a large machine, both built in memory, since no guest here
 * has 256 CPUs. Exits with 1 if the large one costs more than twice the time for each event.
 */
#include <time.h>

#include "fake/fake.h"

#define EVENTS 2000000
#define ROUNDS 5
#define MOST_SLOWDOWN 2.0
#define ADDRESSES_PER_CPU 64
#define EVENTS_PER_PAGE 80
#define EVENT_GAP_NS 700

struct load {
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

/* One interrupt brings `burst` packets, and a task reads and answers each. */
static void log_exchange(struct load *load, uint64_t first_skb, uint64_t burst)
{
	const uint64_t end = first_skb + 512 * burst;

	log_event(load, "irq_handler_entry", IN_HARDIRQ, 0);
	log_event(load, "softirq_raise", IN_HARDIRQ, 0);
	log_event(load, "irq_handler_exit", IN_HARDIRQ, 0);
	log_event(load, "softirq_entry", IN_SOFTIRQ, 0);
	for (uint64_t skb = first_skb; skb < end; skb += 512)
		log_event(load, "netif_receive_skb", IN_SOFTIRQ, skb);
	log_event(load, "napi_poll", IN_SOFTIRQ, 0);
	log_event(load, "softirq_exit", IN_SOFTIRQ, 0);
	for (uint64_t skb = first_skb; skb < end; skb += 512) {
		log_event(load, "skb_copy_datagram_iovec", 0, skb);
		log_event(load, "net_dev_queue", 0, skb + 256);
		log_event(load, "net_dev_start_xmit", 0, skb + 256);
		log_event(load, "net_dev_xmit", 0, skb + 256);
		log_event(load, "consume_skb", 0, skb + 256);
	}
}

/* Every CPU is busy all the time, and each exchange is on a device taken at random. */
static struct fake *busy_machine(uint32_t cpus, uint32_t devices, uint64_t burst)
{
	struct fake_machine machine = { .cpus = cpus,
					.ring_pages = EVENTS / cpus / EVENTS_PER_PAGE + 2 };
	struct load load = { .kernel = fake_boot(machine), .seed = 1 };

	load.times = scope_array(&load.kernel->scope, cpus, uint64_t);
	for (uint32_t i = 0; i < devices; i++) {
		snprintf(load.device, sizeof(load.device), "veth%05u", i);
		fake_device(load.kernel, load.device, 1);
	}
	for (uint64_t i = 0; load.events < EVENTS; i++) {
		load.cpu = (uint32_t)(i % cpus);
		load.device_number = next_random(&load) % devices;
		snprintf(load.device, sizeof(load.device), "veth%05u", load.device_number);
		log_exchange(&load,
			     load.kernel->base +
				     512 * (i * burst % ((uint64_t)cpus * ADDRESSES_PER_CPU)),
			     burst);
	}
	fake_sync(load.kernel);
	return load.kernel;
}

static bool discard(void *context, const char *bytes, size_t size)
{
	(void)context, (void)bytes, (void)size;
	return true;
}

static uint64_t cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (uint64_t)time.tv_sec * NS_PER_SEC + (uint64_t)time.tv_nsec;
}

static uint64_t time_command(struct fake *kernel, const char *command)
{
	uint64_t began = cpu_time();

	if (fake_run_to(kernel, command, discard, NULL) == STATUS_ERROR) {
		fprintf(stderr, "%s failed\n", command);
		exit(2);
	}
	return cpu_time() - began;
}

static bool compare(uint64_t burst)
{
	static const char *const commands[] = { "rx tx", "stats", "diagnose" };
	struct fake *small = busy_machine(2, 2, burst), *large = busy_machine(256, 5000, burst);
	bool all_met = true;

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		uint64_t on_small = UINT64_MAX, on_large = UINT64_MAX;

		for (int round = 0; round < ROUNDS; round++) {
			on_small = min_u64(on_small, time_command(small, commands[i]));
			on_large = min_u64(on_large, time_command(large, commands[i]));
		}

		double ratio = (double)on_large / (double)on_small;

		printf("%-6s %s, %" PRIu64 " packet%s an interrupt: %" PRIu64 ", then %" PRIu64
		       ": %.1f times (at most %.0f)\n",
		       ratio <= MOST_SLOWDOWN ? "met" : "MISSED", commands[i], burst, plural(burst),
		       on_small / EVENTS, on_large / EVENTS, ratio, MOST_SLOWDOWN);
		all_met &= ratio <= MOST_SLOWDOWN;
	}
	fake_free(small);
	fake_free(large);
	return all_met;
}

int main(void)
{
	puts("\nns an event on the fake kernel: 2 CPUs and 2 devices, then 256 and 5,000");

	bool all_met = compare(16);

	return !(compare(1) && all_met);
}
