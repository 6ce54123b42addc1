// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/guard.h"

#include <defs.h>
#include <poll.h>

#define POLL_PERIOD (20 * NS_PER_MS)
#define PROGRESS_AFTER (2 * NS_PER_SEC)
#define PROGRESS_PERIOD (250 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"

static struct {
	bool holding, stopped, progress_shown, screen_in_use;
	sigset_t mask_before;
	FILE *output;
	uint64_t next_poll, next_progress;
} guard;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	return (uint64_t)time.tv_sec * NS_PER_SEC + (uint64_t)time.tv_nsec;
}

static void erase_progress(void)
{
	if (guard.progress_shown)
		fputs(ERASE_LINE, stderr);
	guard.progress_shown = false;
}

static bool interrupt_is_pending(void)
{
	sigset_t pending;

	return sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1;
}

void guard_begin(void)
{
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, &guard.mask_before);
	guard.holding = true;
	guard.stopped = guard.screen_in_use = false;
	guard.output = fp;
	guard.next_poll = 0;
	guard.next_progress = isatty(STDERR_FILENO) ? now() + PROGRESS_AFTER : NO_TIME;
}

void guard_end(void)
{
	if (!guard.holding)
		return;
	guard.holding = false;
	erase_progress();
	if (guard.stopped && interrupt_is_pending())
		fputs("netdev_times: interrupted; output is incomplete, and an unfinished export "
		      "is "
		      "removed\n",
		      stderr);
	sigprocmask(SIG_SETMASK, &guard.mask_before, NULL);
}

/* Waits up to `wait_ms` for room in the output. Returns the events that poll() reports. */
static int output_state(int wait_ms)
{
	struct pollfd output = { .fd = fileno(guard.output), .events = POLLOUT };

	return poll(&output, 1, wait_ms) < 0 ? 0 : output.revents;
}

bool guard_poll(uint64_t done, uint64_t total)
{
	uint64_t time = now();

	if (guard.stopped || time < guard.next_poll)
		return guard.stopped;
	guard.next_poll = time + POLL_PERIOD;
	guard.stopped = interrupt_is_pending() || (output_state(0) & (POLLERR | POLLHUP));
	if (time >= guard.next_progress && !guard.screen_in_use) {
		guard.next_progress = time + PROGRESS_PERIOD;
		guard.progress_shown = true;
		fprintf(stderr, ERASE_LINE "netdev_times: working");
		if (total)
			fprintf(stderr, ", %" PRIu64 "%%", min_u64(100 * done / total, 99));
	}
	return guard.stopped;
}

/* A slow terminal, or a pager that waits for a key, would block a write and with it Ctrl-C. */
static bool write_to_pipe(const char *bytes, size_t size)
{
	while (size) {
		int state = output_state(POLL_PERIOD / NS_PER_MS);

		if ((state & ~POLLOUT) || interrupt_is_pending())
			return false;
		if (!state)
			continue;

		ssize_t written = write(fileno(guard.output), bytes, min_u64(size, PIPE_BUF));

		if (written < 0 && errno != EINTR && errno != EAGAIN)
			return false;
		if (written > 0) {
			bytes += written;
			size -= (size_t)written;
		}
	}
	return true;
}

bool guard_write(void *context, const char *bytes, size_t size)
{
	struct stat status;

	(void)context;
	/* A view may do nothing but write for a long time, and a file never makes it wait. */
	guard.stopped |= interrupt_is_pending();
	if (guard.stopped)
		return false;
	fflush(guard.output);
	if (fstat(fileno(guard.output), &status) == 0 && !S_ISFIFO(status.st_mode) &&
	    !isatty(fileno(guard.output))) {
		guard.stopped =
			fwrite(bytes, 1, size, guard.output) != size || fflush(guard.output);
		if (guard.stopped)
			fprintf(stderr, "netdev_times: cannot write the output: %s\n",
				strerror(errno));
		return !guard.stopped;
	}
	/* From here on the output, or a pager, may have the screen. */
	erase_progress();
	guard.screen_in_use = true;
	guard.stopped = !write_to_pipe(bytes, size);
	return !guard.stopped;
}
