// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What no guest here can produce, on kernels built in memory: 256 CPUs with 5,000 devices, and
 * packets that all stay in the kernel. Exits with 1 if a target is missed.
 */
#include <malloc.h>
#include <time.h>

#include "fake/fake.h"

#define EVENTS UINT64_C(2000000)
#define ROUNDS 15
#define ROUNDS_WHEN_SLOW 7
#define MOST_SLOWDOWN 2.0
#define ADDRESSES_PER_CPU 64
#define EVENTS_PER_PAGE 80
#define EVENT_GAP_NS 700
#define RESET_PEAK "5"

struct traffic {
	uint32_t cpus, devices;
	uint64_t events, burst;
	/* No packet is read or freed, so each has an address of its own. */
	bool hoarded;
};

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

/* One interrupt brings `burst` packets, and a task reads and answers each. */
static void log_exchange(struct load *load, uint64_t first_skb)
{
	const uint64_t end = first_skb + 512 * load->traffic.burst;

	log_event(load, "irq_handler_entry", IN_HARDIRQ, 0);
	log_event(load, "softirq_raise", IN_HARDIRQ, 0);
	log_event(load, "irq_handler_exit", IN_HARDIRQ, 0);
	log_event(load, "softirq_entry", IN_SOFTIRQ, 0);
	for (uint64_t skb = first_skb; skb < end; skb += 512)
		log_event(load, "netif_receive_skb", IN_SOFTIRQ, skb);
	log_event(load, "napi_poll", IN_SOFTIRQ, 0);
	log_event(load, "softirq_exit", IN_SOFTIRQ, 0);
	for (uint64_t skb = first_skb; skb < end; skb += 512) {
		if (!load->traffic.hoarded)
			log_event(load, "skb_copy_datagram_iovec", 0, skb);
		log_event(load, "net_dev_queue", 0, skb + 256);
		log_event(load, "net_dev_start_xmit", 0, skb + 256);
		log_event(load, "net_dev_xmit", 0, skb + 256);
		if (!load->traffic.hoarded)
			log_event(load, "consume_skb", 0, skb + 256);
	}
}

/* Every CPU is busy all the time, and each exchange is on a device taken at random. */
static struct fake *busy_machine(struct traffic traffic)
{
	const uint32_t cpus = traffic.cpus, devices = traffic.devices;
	const uint64_t addresses =
		traffic.hoarded ? UINT64_MAX : (uint64_t)cpus * ADDRESSES_PER_CPU;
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
		load.device_number = next_random(&load) % devices;
		snprintf(load.device, sizeof(load.device), "veth%05u", load.device_number);
		log_exchange(&load, load.kernel->base + 512 * (i * traffic.burst % addresses));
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
	/* Or a small command would reuse pages that a large one has to ask the kernel for. */
	malloc_trim(0);

	uint64_t began = cpu_time();

	if (fake_run_to(kernel, command, discard, NULL) == STATUS_ERROR) {
		fprintf(stderr, "%s failed\n", command);
		exit(2);
	}
	return cpu_time() - began;
}

static uint64_t peak_kilobytes(void)
{
	FILE *status = fopen("/proc/self/status", "re");
	uint64_t peak = 0;
	char line[256];

	while (status && fgets(line, sizeof(line), status))
		if (starts_with(line, "VmHWM:"))
			peak = strtoull(line + strlen("VmHWM:"), NULL, 10);
	if (!status || fclose(status) || !peak)
		exit(2);
	return peak;
}

static uint64_t megabytes_added(struct fake *kernel, const char *command)
{
	FILE *reset = fopen("/proc/self/clear_refs", "we");

	malloc_trim(0);
	if (!reset || fputs(RESET_PEAK, reset) < 0 || fclose(reset))
		exit(2);

	uint64_t before = peak_kilobytes();

	time_command(kernel, command);
	return (peak_kilobytes() - before) >> 10;
}

struct round {
	double small_ns, large_ns; /* for each event */
};

static int by_ratio(const void *a, const void *b)
{
	const struct round *first = a, *second = b;
	double difference = first->large_ns / first->small_ns - second->large_ns / second->small_ns;

	return (difference > 0) - (difference < 0);
}

/*
 * The machine's speed changes from second to second, so a round times both sides on the same
 * number of events, one after the other. This is the round with the median ratio.
 */
static struct round median_round(struct fake *small, uint64_t repeats, struct fake *large,
				 const char *command)
{
	const size_t count = repeats > 1 ? ROUNDS_WHEN_SLOW : ROUNDS;
	struct round rounds[ROUNDS];

	for (size_t i = 0; i < count; i++) {
		uint64_t on_small = 0;

		for (uint64_t repeat = 0; repeat < repeats; repeat++)
			on_small += time_command(small, command);
		rounds[i] = (struct round){ (double)on_small / (double)(repeats * EVENTS),
					    (double)time_command(large, command) /
						    (double)(repeats * EVENTS) };
	}
	qsort(rounds, count, sizeof(*rounds), by_ratio);
	return rounds[count / 2];
}

static const char *const commands[] = { "rx tx", "stats", "diagnose" };

static bool compare_machines(uint64_t burst)
{
	struct fake *small = busy_machine((struct traffic){ 2, 2, EVENTS, burst, false });
	struct fake *large = busy_machine((struct traffic){ 256, 5000, EVENTS, burst, false });
	bool all_met = true;

	printf("\n2 CPUs and 2 devices, then 256 and 5,000; %" PRIu64 " packet%s an interrupt\n",
	       burst, plural(burst));
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		struct round round = median_round(small, 1, large, commands[i]);
		double ratio = round.large_ns / round.small_ns;

		printf("%-6s %s: %.0f ns an event, then %.0f: %.2f times (at most %.0f); %" PRIu64
		       " MB\n",
		       ratio <= MOST_SLOWDOWN ? "met" : "MISSED", commands[i], round.small_ns,
		       round.large_ns, ratio, MOST_SLOWDOWN, megabytes_added(large, commands[i]));
		all_met &= ratio <= MOST_SLOWDOWN;
	}
	fake_free(small);
	fake_free(large);
	return all_met;
}

/* No packet in flight is ever forgotten, so this is past the bounds, and shows by how much. */
static void show_cost_of_backlog(void)
{
	struct fake *small = busy_machine((struct traffic){ 2, 2, EVENTS, 1, true });
	struct fake *large = busy_machine((struct traffic){ 2, 2, 10 * EVENTS, 1, true });

	puts("\n400,000 packets that stay in the kernel, then 4 million");
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		struct round round = median_round(small, 10, large, commands[i]);
		uint64_t small_megabytes = megabytes_added(small, commands[i]);

		printf("limit  %s: %.0f ns an event, then %.0f: %.1f times as long; %" PRIu64
		       " MB, then %" PRIu64 "\n",
		       commands[i], round.small_ns, round.large_ns,
		       10 * round.large_ns / round.small_ns, small_megabytes,
		       megabytes_added(large, commands[i]));
	}
	fake_free(small);
	fake_free(large);
}

int main(void)
{
	bool all_met = compare_machines(16);

	all_met &= compare_machines(1);
	show_cost_of_backlog();
	return !all_met;
}
