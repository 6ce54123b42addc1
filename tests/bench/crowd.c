// SPDX-License-Identifier: GPL-2.0-or-later
/* For a guest: crowd SOCKETS THREADS fills so many UDP sockets, and stops with so many threads. */
#include <arpa/inet.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define FIRST_PORT 10000
#define STACK_SIZE 65536

static void *wait_for_ever(void *unused)
{
	pause();
	return unused;
}

static void fill_socket(long port)
{
	static const char payload[1400];
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0), smallest = 1;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &smallest, sizeof(smallest)) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    sendto(fd, payload, sizeof(payload), 0, (struct sockaddr *)&address, sizeof(address)) <
		    0)
		err(1, "port %ld", port);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: crowd SOCKETS THREADS");

	long sockets = strtol(argv[1], NULL, 10), threads = strtol(argv[2], NULL, 10);
	pthread_attr_t small;
	pthread_t thread;

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ sockets + 16, sockets + 16 });
	for (long i = 0; i < sockets; i++)
		fill_socket(FIRST_PORT + i);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_SIZE);
	for (long i = 1; i < threads; i++)
		if (pthread_create(&thread, &small, wait_for_ever, NULL))
			errx(1, "thread %ld", i);
	return raise(SIGSTOP);
}
