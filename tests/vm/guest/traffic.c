// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Exact traffic for test guests: traffic MODE [NAME=VALUE]...
 *
 *   udp-send     to= port= from_port= size= sndbuf= gso=SEGMENT_SIZE
 *                mark=TEXT                fills each payload with that and its number
 *                ports=NUMBER             sends to so many ports in turn, from port= on
 *                stay=1                   then keeps its socket in the background; prints its pid
 *   tcp-send     to= port= size=          returns once the reader has closed
 *   udp-receive  port= from= from_port= rcvbuf= busy_poll=MICROSECONDS
 *   tcp-receive  port= rcvbuf= size=      one connection
 *   raw          dev= hex=FRAME
 *   poke         file= offset= value=     writes a 32-bit device register
 *   hog                                   spins at real-time priority
 *
 * Every mode takes count= (0 is for ever), gap= (microseconds between steps), burst=
 * (steps between gaps) and name= (the task's name). A receiver goes into the background
 * once it is listening, and prints its pid.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "words.h"

#define MARK_SIZE 20

static char payload[1 << 16];
static long count, gap, burst;

static size_t payload_size(const char *fallback)
{
	size_t size = number("size", fallback);

	if (size > sizeof(payload))
		errx(2, "size= is above %zu", sizeof(payload));
	return size;
}

static bool next_step(void)
{
	static long done;

	if (count && done == count)
		return false;
	if (gap && done && done % burst == 0)
		usleep(gap);
	done++;
	return true;
}

static void set_option(int fd, int level, int name, long wanted)
{
	int value = (int)wanted;

	if (value)
		must(setsockopt(fd, level, name, &value, sizeof(value)), "setsockopt");
}

/* One IPv6 socket serves both families, through mapped addresses. */
static struct sockaddr_in6 endpoint(const char *host, long port)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6 };
	char mapped[64];

	snprintf(mapped, sizeof(mapped), "%s%s", strchr(host, ':') ? "" : "::ffff:", host);
	if (inet_pton(AF_INET6, mapped, &address.sin6_addr) != 1)
		errx(2, "bad address %s", host);
	address.sin6_port = htons(port);
	return address;
}

static int open_socket(int family, int type)
{
	return (int)must(socket(family, type, 0), "socket");
}

static void udp_send(void)
{
	struct sockaddr_in6 to = endpoint(text("to", NULL), number("port", NULL));
	struct sockaddr_in6 from = endpoint("::", number("from_port", "0"));
	int fd = open_socket(AF_INET6, SOCK_DGRAM);
	size_t size = payload_size("200");
	const char *mark = text("mark", "");
	long port = number("port", NULL), ports = number("ports", "1");

	must(bind(fd, (struct sockaddr *)&from, sizeof(from)), "bind");
	/* A stuck queue must not block the sender. */
	set_option(fd, SOL_SOCKET, SO_SNDBUFFORCE, number("sndbuf", "0x4000000"));
	set_option(fd, SOL_UDP, UDP_SEGMENT, number("gso", "0"));
	for (long step = 0; next_step(); step++) {
		to.sin6_port = htons(port + step % ports);
		for (size_t at = 0; *mark && at + MARK_SIZE <= size; at += MARK_SIZE)
			snprintf(payload + at, MARK_SIZE, "%s%06ld", mark, step);
		if (sendto(fd, payload, size, 0, (struct sockaddr *)&to, sizeof(to)) < 0 &&
		    (count || errno != ENETUNREACH))
			err(1, "sendto");
	}
	if (number("stay", "0")) {
		go_into_background();
		pause();
	}
}

static void tcp_send(void)
{
	struct sockaddr_in6 to = endpoint(text("to", NULL), number("port", NULL));
	int fd = open_socket(AF_INET6, SOCK_STREAM);
	size_t size = payload_size("1000");

	set_option(fd, SOL_TCP, TCP_NODELAY, 1);
	must(connect(fd, (struct sockaddr *)&to, sizeof(to)), "connect");
	while (next_step())
		must(write(fd, payload, size), "write");
	shutdown(fd, SHUT_WR);
	must(read(fd, payload, 1), "read");
}

static int listen_in_background(int type)
{
	struct sockaddr_in6 any = endpoint("::", number("port", NULL));
	struct sockaddr_in6 from = endpoint(text("from", "::"), number("from_port", "0"));
	int fd = open_socket(AF_INET6, type);

	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, number("rcvbuf", "0"));
	set_option(fd, SOL_SOCKET, SO_BUSY_POLL, number("busy_poll", "0"));
	must(bind(fd, (struct sockaddr *)&any, sizeof(any)), "bind");
	if (type == SOCK_STREAM)
		must(listen(fd, 1), "listen");
	else if (from.sin6_port)
		must(connect(fd, (struct sockaddr *)&from, sizeof(from)), "connect");
	go_into_background();
	count = number("count", "0");
	return fd;
}

static void udp_receive(void)
{
	int fd = listen_in_background(SOCK_DGRAM);

	while (next_step())
		must(read(fd, payload, sizeof(payload)), "read");
}

static void tcp_receive(void)
{
	int listener = listen_in_background(SOCK_STREAM);
	int fd = (int)must(accept(listener, NULL, NULL), "accept");
	size_t size = payload_size("65536");

	close(listener);
	while (next_step() && must(read(fd, payload, size), "read"))
		continue;
}

static void raw(void)
{
	struct sockaddr_ll to = { .sll_family = AF_PACKET };
	int fd = open_socket(AF_PACKET, SOCK_RAW);
	size_t size = 0;

	to.sll_ifindex = (int)if_nametoindex(text("dev", NULL));
	for (const char *hex = text("hex", NULL); hex[0] && hex[1] && size < sizeof(payload);
	     hex += 2)
		payload[size++] = (char)strtol((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	while (next_step())
		must(sendto(fd, payload, size, 0, (struct sockaddr *)&to, sizeof(to)), "sendto");
}

static void poke(void)
{
	int fd = (int)must(open(text("file", NULL), O_RDWR | O_SYNC), "open");
	size_t offset = number("offset", NULL);
	uint32_t value = number("value", NULL);
	volatile uint32_t *registers = mmap(NULL, offset + 4, PROT_WRITE, MAP_SHARED, fd, 0);

	if (registers == MAP_FAILED)
		err(1, "mmap");
	while (next_step())
		registers[offset / 4] = value;
}

static void hog(void)
{
	struct sched_param priority = { .sched_priority = 50 };

	must(sched_setscheduler(0, SCHED_FIFO, &priority), "sched_setscheduler");
	for (;;)
		continue;
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "udp-send", udp_send },
		{ "tcp-send", tcp_send },
		{ "udp-receive", udp_receive },
		{ "tcp-receive", tcp_receive },
		{ "raw", raw },
		{ "poke", poke },
		{ "hog", hog },
		{ NULL, NULL },
	};
	const struct mode *mode = take_words(argc, argv, modes);

	count = number("count", "1");
	gap = number("gap", "0");
	burst = number("burst", "1");
	if (burst < 1)
		errx(2, "burst= must be at least 1");
	mode->run();
	return 0;
}
