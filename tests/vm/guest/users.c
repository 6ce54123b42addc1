// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Users of a network who time their own waits, for test guests: users MODE [NAME=VALUE]...
 *
 *   serve   at=ADDRESS,... port= udp=0|1 up=BYTES down=BYTES
 *                                answers each request of `up` bytes with `down` bytes
 *   ask     to=ADDRESS,... from=ADDRESS,... port= udp=0|1 up= down= count=USERS keep=0|1
 *           pace=MILLISECONDS patience=MILLISECONDS|0 timed=0|1
 *                                each user asks, waits for the answer and rests for `pace`. After
 *                                `patience` or an error it tries again. keep=0 takes a new socket
 *                                for each request.
 *   write   file= pace=          one user, who writes a file to its server
 *   wire    dev= netns=          joins a new tap to the tap eth0 of a namespace, as QEMU would
 *   report                       prints as JSON, for each user, its name= and, since the last
 *                                report, its answers and its longest wait in milliseconds
 *
 * The others take name=, go into the background and print their pid.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "words.h"

#define MAX_USERS 500
#define STACK_SIZE (128 << 10)
#define RETRY_MS 250

struct user {
	char name[16];
	long number;
	/* A wait lasts from the first try to the answer, however many tries that takes. */
	atomic_long answers, waiting_since, longest_wait;
};

struct board {
	atomic_long count;
	struct user users[MAX_USERS];
};

union endpoint {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

static char payload[1 << 18];

static long milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct board *open_board(void)
{
	int fd = (int)must(open(number("timed", "1") ? "/run/users" : "/run/untimed-users",
				O_RDWR | O_CREAT, 0644),
			   "open");

	must(ftruncate(fd, sizeof(struct board)), "ftruncate");

	struct board *board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	close(fd);
	return board;
}

static struct user *add_user(struct board *board, long index)
{
	struct user *user = &board->users[board->count++ % MAX_USERS];

	snprintf(user->name, sizeof(user->name), "%s", text("name", NULL));
	user->number = index;
	return user;
}

static void start_waiting(struct user *user)
{
	if (!user->waiting_since)
		user->waiting_since = milliseconds();
}

static void count_answer(struct user *user)
{
	long waited = milliseconds() - atomic_exchange(&user->waiting_since, 0);

	if (waited > user->longest_wait)
		user->longest_wait = waited;
	user->answers++;
}

static long length_of_list(const char *name)
{
	long count = 1;

	for (const char *at = text(name, NULL); *at; at++)
		count += *at == ',';
	return count;
}

/* The addresses of a list are taken in turn. */
static union endpoint endpoint(const char *list, long index, long port)
{
	const char *at = text(list, NULL);
	union endpoint found = { .ipv6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) } };
	char address[INET6_ADDRSTRLEN];

	for (index %= length_of_list(list); index; index--)
		at += strcspn(at, ",") + 1;
	snprintf(address, sizeof(address), "%.*s", (int)strcspn(at, ","), at);
	if (inet_pton(AF_INET, address, &found.ipv4.sin_addr))
		found.any.sa_family = AF_INET;
	else if (!inet_pton(AF_INET6, address, &found.ipv6.sin6_addr))
		errx(2, "%s is no address", address);
	return found;
}

static int open_socket(const union endpoint *like)
{
	return (int)must(
		socket(like->any.sa_family, number("udp", "0") ? SOCK_DGRAM : SOCK_STREAM, 0),
		"socket");
}

static void start_thread(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	if (pthread_create(&thread, &attributes, run, argument))
		errx(1, "no thread");
}

static void start_thread_for(void *(*run)(void *), int fd)
{
	int *copy = malloc(sizeof(*copy));

	*copy = fd;
	start_thread(run, copy);
}

static int take_fd(void *copy)
{
	int fd = *(int *)copy;

	free(copy);
	return fd;
}

static long size_of(const char *direction)
{
	return number(direction, "100") % (long)sizeof(payload);
}

static bool put(int fd, const char *direction)
{
	return send(fd, payload, size_of(direction), MSG_NOSIGNAL) == size_of(direction);
}

static bool get(int fd, const char *direction)
{
	return recv(fd, payload, size_of(direction), MSG_WAITALL) == size_of(direction);
}

static void *answer_connection(void *argument)
{
	int fd = take_fd(argument);

	while (get(fd, "up") && put(fd, "down"))
		;
	close(fd);
	return NULL;
}

static void *accept_connections(void *argument)
{
	int listener = take_fd(argument);

	for (;;) {
		int fd = accept(listener, NULL, NULL);

		if (fd < 0)
			return NULL;
		start_thread_for(answer_connection, fd);
	}
}

static void *answer_datagrams(void *argument)
{
	int fd = take_fd(argument);

	for (;;) {
		union endpoint from;
		socklen_t length = sizeof(from);

		if (recvfrom(fd, payload, sizeof(payload), 0, &from.any, &length) > 0)
			sendto(fd, payload, size_of("down"), 0, &from.any, length);
	}
	return NULL;
}

static void serve(void)
{
	static int fds[MAX_USERS];
	long count = length_of_list("at") % MAX_USERS;

	for (long i = 0; i < count; i++) {
		union endpoint at = endpoint("at", i, number("port", NULL));

		fds[i] = open_socket(&at);
		must(bind(fds[i], &at.any, sizeof(at)), "bind");
		if (!number("udp", "0"))
			must(listen(fds[i], (int)number("backlog", "128")), "listen");
	}
	go_into_background();
	for (long i = 0; i < count; i++)
		start_thread_for(number("udp", "0") ? answer_datagrams : accept_connections,
				 fds[i]);
	pause();
}

static int connect_user(const struct user *user)
{
	union endpoint to = endpoint("to", user->number, number("port", NULL));
	long patience = number("patience", "0");
	struct timeval timeout = { patience / 1000, patience % 1000 * 1000 };
	int fd = open_socket(&to), on = 1;

	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (*text("from", "")) {
		union endpoint from = endpoint("from", user->number, 0);

		setsockopt(fd, SOL_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof(on));
		must(bind(fd, &from.any, sizeof(from)), "bind");
	}
	if (!connect(fd, &to.any, sizeof(to)))
		return fd;
	close(fd);
	return -1;
}

static void *be_user(void *argument)
{
	struct user *user = argument;
	long pace = number("pace", "200");
	int fd = -1;

	/* Users do not ask in step. */
	usleep(1000 * (user->number * 137 % 500));
	for (;;) {
		start_waiting(user);
		fd = fd < 0 ? connect_user(user) : fd;

		bool is_answered = fd >= 0 && put(fd, "up") && get(fd, "down");

		if (is_answered)
			count_answer(user);
		if (fd >= 0 && (!number("keep", "1") || (!is_answered && !number("udp", "0")))) {
			close(fd);
			fd = -1;
		}
		usleep(1000 * (is_answered ? pace : RETRY_MS));
	}
	return NULL;
}

static void ask(void)
{
	struct board *board = open_board();

	go_into_background();
	for (long i = 0; i < number("count", "4"); i++)
		start_thread(be_user, add_user(board, i));
	pause();
}

static void write_file(void)
{
	struct user *user = add_user(open_board(), 0);

	go_into_background();
	for (int fd = -1;; usleep(1000 * number("pace", "500"))) {
		start_waiting(user);
		fd = fd < 0 ? open(text("file", NULL), O_WRONLY | O_CREAT, 0644) : fd;
		if (pwrite(fd, payload, 32768, 0) > 0 && !fsync(fd))
			count_answer(user);
	}
}

static int open_tap(const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd = (int)must(open("/dev/net/tun", O_RDWR), "open");

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	must(ioctl(fd, TUNSETIFF, &request), "TUNSETIFF");
	return fd;
}

static void wire(void)
{
	struct pollfd taps[2] = { { open_tap(text("dev", NULL)), POLLIN, 0 }, { -1, POLLIN, 0 } };
	int home = (int)must(open("/proc/self/ns/net", O_RDONLY), "open");

	must(setns((int)must(open(text("netns", NULL), O_RDONLY), "open"), CLONE_NEWNET), "setns");
	taps[1].fd = open_tap("eth0");
	must(setns(home, CLONE_NEWNET), "setns");
	go_into_background();
	while (poll(taps, 2, -1)) {
		for (int i = 0; i < 2; i++) {
			long size =
				taps[i].revents ? read(taps[i].fd, payload, sizeof(payload)) : 0;

			/* A tap that is down takes nothing, and one that was deleted is let go. */
			if (size < 0)
				taps[i].fd = -1;
			else if (size)
				(void)!write(taps[!i].fd, payload, size);
		}
	}
}

static void report(void)
{
	struct board *board = open_board();
	long now = milliseconds();

	printf("[");
	for (struct user *user = board->users; user < board->users + board->count; user++) {
		long since = user->waiting_since, longest = atomic_exchange(&user->longest_wait, 0);

		printf("%s[\"%s\",%ld,%ld]", user == board->users ? "" : ",", user->name,
		       atomic_exchange(&user->answers, 0),
		       since && now - since > longest ? now - since : longest);
	}
	printf("]\n");
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "serve", serve }, { "ask", ask },	  { "write", write_file },
		{ "wire", wire },   { "report", report }, { NULL, NULL },
	};

	take_words(argc, argv, modes)->run();
	return 0;
}
