// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What no guest here can produce, on kernels built in memory: 256 CPUs with 5,000 devices, and
 * packets that all stay in the kernel. Exits with 1 if a target is missed.
 */
#include <malloc.h>
#include <time.h>

#include "load.h"

#define EVENTS UINT64_C(2000000)
#define ROUNDS 15
#define ROUNDS_WHEN_SLOW 7
#define MOST_SLOWDOWN 2.0
#define MOST_GROWTH 11.0
#define MEGABYTES_ALWAYS_ALLOWED 32
#define RESET_PEAK "5"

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
	struct fake *small = busy_machine((struct traffic){ 2, 2, EVENTS, burst, ALL_FINISH });
	struct fake *large = busy_machine((struct traffic){ 256, 5000, EVENTS, burst, ALL_FINISH });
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

static uint64_t megabytes_allowed(const struct fake *kernel)
{
	return MEGABYTES_ALWAYS_ALLOWED + (bytes_logged(kernel) / 4 >> 20);
}

static bool compare_backlogs(const char *title, uint64_t burst, enum fate fate)
{
	struct fake *small = busy_machine((struct traffic){ 2, 2, EVENTS, burst, fate });
	struct fake *large = busy_machine((struct traffic){ 2, 2, 10 * EVENTS, burst, fate });
	bool all_met = true;

	printf("\n2 million events, then 20; %s\n", title);
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		struct round round = median_round(small, 10, large, commands[i]);
		double growth = 10 * round.large_ns / round.small_ns;
		uint64_t on_small = megabytes_added(small, commands[i]);
		uint64_t on_large = megabytes_added(large, commands[i]);
		bool met = growth <= MOST_GROWTH && on_small <= megabytes_allowed(small) &&
			   on_large <= megabytes_allowed(large);

		printf("%-6s %s: %.0f ns an event, then %.0f: %.1f times as long (at most %.0f); "
		       "%" PRIu64 " MB, then %" PRIu64 " (at most %" PRIu64 " and %" PRIu64 ")\n",
		       met ? "met" : "MISSED", commands[i], round.small_ns, round.large_ns, growth,
		       MOST_GROWTH, on_small, on_large, megabytes_allowed(small),
		       megabytes_allowed(large));
		all_met &= met;
	}
	fake_free(small);
	fake_free(large);
	return all_met;
}

int main(void)
{
	setlinebuf(stdout);

	bool all_met = compare_machines(16);

	all_met &= compare_machines(1);
	all_met &= compare_backlogs("no packet is read or freed", 1, NONE_FINISH);
	all_met &= compare_backlogs("packets only come in, and none is read", 16, NONE_READ);
	all_met &= compare_backlogs("packets only join a qdisc", 16, NONE_SENT);
	return !all_met;
}
