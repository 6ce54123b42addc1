// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Clients and servers, for test guests: requests MODE [NAME=VALUE]...
 *
 *   serve      port=                        answers each request over TCP
 *   ask        to= port= keep=CONNECTIONS   asks five times a second on each connection, and
 *              every=MILLISECONDS|0         so often opens another for a single request
 *   serve-udp  port= busy_poll=MICROSECONDS its reader deadlocks on SIGUSR1, while a timer thread
 *              lags=SECONDS                 goes on; it may first fall behind, and read once more
 *   ask-udp    to= port= size=              asks fifty times a second
 *   offer      port= gap=MICROSECONDS       sends an endless file to each client
 *   download   to= port= file=              saves it
 *   guest      dev= address=                the machine behind a tap: answers ARP and UDP port 7
 *
 * Every mode takes name=, goes into the background once it is ready, and prints its pid.
 * A client counts its answers in /run/NAME.answered, and its failed calls in /run/NAME.ERRNO.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>

#include "words.h"

#define MAX_SOCKETS 500
#define REQUEST_SIZE 100
#define PACE_MS 200
#define ECHO_PORT 7

static char payload[1 << 16];
static struct pollfd sockets[MAX_SOCKETS];

static void record(const char *what, long count)
{
	char path[64];

	snprintf(path, sizeof(path), "/run/%s.%s", text("name", NULL), what);

	/* Never truncated, so that a reader always finds a number. */
	int fd = (int)must(open(path, O_WRONLY | O_CREAT, 0644), path);

	dprintf(fd, "%ld\n", count);
	close(fd);
}

static void count_answer(void)
{
	static long answered;

	record("answered", ++answered);
}

static void count_failure(void)
{
	static long failed;

	record(strerrorname_np(errno), ++failed);
}

static long milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct sockaddr_in endpoint(const char *host)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(number("port", NULL)),
				     .sin_addr = { inet_addr(host) } };
}

static int open_server(int type)
{
	struct sockaddr_in any = endpoint("0.0.0.0");
	int fd = (int)must(socket(AF_INET, type, 0), "socket");

	must(bind(fd, (struct sockaddr *)&any, sizeof(any)), "bind");
	if (type == SOCK_STREAM)
		must(listen(fd, SOMAXCONN), "listen");
	return fd;
}

static int open_client(int type)
{
	struct sockaddr_in to = endpoint(text("to", NULL));
	int fd = (int)must(socket(AF_INET, type, 0), "socket");

	if (!connect(fd, (struct sockaddr *)&to, sizeof(to)) || errno == EINPROGRESS)
		return fd;
	count_failure();
	close(fd);
	return -1;
}

static void forget_sockets(void)
{
	for (int i = 0; i < MAX_SOCKETS; i++)
		sockets[i].fd = -1;
}

static struct pollfd *free_slot(long first)
{
	for (long i = first; i < MAX_SOCKETS; i++)
		if (sockets[i].fd < 0)
			return &sockets[i];
	errx(1, "more than %d connections", MAX_SOCKETS);
}

static void hang_up(struct pollfd *slot)
{
	close(slot->fd);
	slot->fd = -1;
}

static void serve(void)
{
	forget_sockets();
	sockets[0] = (struct pollfd){ open_server(SOCK_STREAM), POLLIN, 0 };
	go_into_background();
	for (;;) {
		poll(sockets, MAX_SOCKETS, -1);
		if (sockets[0].revents)
			*free_slot(1) =
				(struct pollfd){ accept(sockets[0].fd, NULL, NULL), POLLIN, 0 };
		for (struct pollfd *slot = sockets + 1; slot < sockets + MAX_SOCKETS; slot++) {
			if (!slot->revents)
				continue;

			ssize_t size = read(slot->fd, payload, sizeof(payload));

			if (size <= 0 || send(slot->fd, payload, size, MSG_NOSIGNAL) < 0)
				hang_up(slot);
		}
	}
}

static struct pollfd new_connection(void)
{
	return (struct pollfd){ open_client(SOCK_STREAM | SOCK_NONBLOCK), POLLOUT, 0 };
}

/* A connection waits for POLLOUT to ask, for POLLIN to be answered, and for nothing in between. */
static void take_turn(struct pollfd *slot, bool kept)
{
	if (slot->revents == POLLOUT) {
		send(slot->fd, payload, REQUEST_SIZE, MSG_NOSIGNAL);
		slot->events = POLLIN;
		return;
	}

	bool answered = read(slot->fd, payload, sizeof(payload)) > 0;

	if (answered)
		count_answer();
	slot->events = 0;
	if (!answered || !kept)
		hang_up(slot);
}

static void ask(void)
{
	long keep = number("keep", "4") % MAX_SOCKETS, every = number("every", "1000");
	long next_round = 0, next_single = 0;

	forget_sockets();
	record("answered", 0);
	go_into_background();
	for (;;) {
		long now = milliseconds();

		if (now >= next_round) {
			next_round = now + PACE_MS;
			for (long i = 0; i < keep; i++)
				if (sockets[i].fd < 0)
					sockets[i] = new_connection();
				else if (!sockets[i].events)
					sockets[i].events = POLLOUT;
		}
		if (every && now >= next_single) {
			next_single = now + every;
			*free_slot(keep) = new_connection();
		}
		poll(sockets, MAX_SOCKETS,
		     (int)((every && next_single < next_round ? next_single : next_round) - now));
		for (long i = 0; i < MAX_SOCKETS; i++)
			if (sockets[i].revents)
				take_turn(&sockets[i], i < keep);
	}
}

static volatile sig_atomic_t doomed;

static void doom(int signal)
{
	doomed = signal;
}

static void *read_datagrams(void *server)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int fd = *(int *)server, flags = number("busy_poll", "0") ? MSG_DONTWAIT : 0;
	struct sockaddr_in from;

	while (!doomed) {
		socklen_t length = sizeof(from);
		ssize_t size = recvfrom(fd, payload, sizeof(payload), flags,
					(struct sockaddr *)&from, &length);

		if (size > 0)
			sendto(fd, payload, REQUEST_SIZE, 0, (struct sockaddr *)&from, length);
	}
	/* That read moves all that has piled up to the socket's reader_queue. */
	if (number("lags", "0") && !sleep(number("lags", NULL)))
		recv(fd, payload, sizeof(payload), 0);
	pthread_mutex_lock(&lock);
	pthread_mutex_lock(&lock);
	return NULL;
}

static void serve_udp(void)
{
	int fd = open_server(SOCK_DGRAM), busy_poll = (int)number("busy_poll", "0");
	pthread_t reader;

	must(setsockopt(fd, SOL_SOCKET, SO_BUSY_POLL, &busy_poll, sizeof(busy_poll)), "setsockopt");
	signal(SIGUSR1, doom);
	go_into_background();
	if (pthread_create(&reader, NULL, read_datagrams, &fd))
		errx(1, "no thread");
	for (;;)
		usleep(100000);
}

static void ask_udp(void)
{
	int fd = open_client(SOCK_DGRAM | SOCK_NONBLOCK);
	size_t size = number("size", "100") % sizeof(payload);

	record("answered", 0);
	go_into_background();
	for (;;) {
		send(fd, payload, size, 0);
		usleep(20000);
		while (read(fd, payload, sizeof(payload)) > 0)
			count_answer();
	}
}

static void offer(void)
{
	int listener = open_server(SOCK_STREAM), fd;
	long gap = number("gap", "40000");

	go_into_background();
	do
		fd = (int)must(accept(listener, NULL, NULL), "accept");
	while (must(fork(), "fork") && !close(fd));
	close(listener);
	while (write(fd, payload, gap ? 8192 : sizeof(payload)) > 0)
		if (gap)
			usleep(gap);
}

static void download(void)
{
	int file = (int)must(open(text("file", "/dev/null"), O_WRONLY | O_CREAT, 0644), "open");
	ssize_t size;

	record("answered", 0);
	go_into_background();

	int fd = (int)must(open_client(SOCK_STREAM), "connect");

	while ((size = read(fd, payload, sizeof(payload))) > 0) {
		must(write(file, payload, size), "write");
		count_answer();
	}
}

struct __attribute__((packed)) frame {
	struct ether_header ether;
	union {
		struct ether_arp arp;
		struct {
			struct iphdr ip;
			struct udphdr udp;
		};
	};
};

/* Exchanging addresses and ports leaves the checksums right. */
static bool turn_round(struct frame *frame, in_addr_t own)
{
	const uint8_t mac[ETH_ALEN] = { 0x52, 0x54, 0, 0, 1, (uint8_t)ntohl(own) };
	const struct frame asked = *frame;

	memcpy(frame->ether.ether_dhost, asked.ether.ether_shost, ETH_ALEN);
	memcpy(frame->ether.ether_shost, mac, ETH_ALEN);
	if (asked.ether.ether_type == htons(ETHERTYPE_ARP)) {
		frame->arp.arp_op = htons(ARPOP_REPLY);
		memcpy(frame->arp.arp_tha, asked.arp.arp_sha, ETH_ALEN);
		memcpy(frame->arp.arp_tpa, asked.arp.arp_spa, sizeof(own));
		memcpy(frame->arp.arp_sha, mac, ETH_ALEN);
		memcpy(frame->arp.arp_spa, &own, sizeof(own));
		return asked.arp.arp_op == htons(ARPOP_REQUEST) &&
		       !memcmp(asked.arp.arp_tpa, &own, sizeof(own));
	}
	frame->ip.saddr = asked.ip.daddr;
	frame->ip.daddr = asked.ip.saddr;
	frame->udp.source = asked.udp.dest;
	frame->udp.dest = asked.udp.source;
	return asked.ether.ether_type == htons(ETHERTYPE_IP) && asked.ip.daddr == own &&
	       asked.ip.protocol == IPPROTO_UDP && asked.udp.dest == htons(ECHO_PORT);
}

static void be_guest(void)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd = (int)must(open("/dev/net/tun", O_RDWR), "open");
	in_addr_t own = inet_addr(text("address", NULL));

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", text("dev", NULL));
	must(ioctl(fd, TUNSETIFF, &request), "TUNSETIFF");
	go_into_background();
	for (;;) {
		long size = must(read(fd, payload, sizeof(payload)), "read");

		if (turn_round((struct frame *)payload, own))
			must(write(fd, payload, size), "write");
	}
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "serve", serve },	{ "ask", ask },	    { "serve-udp", serve_udp },
		{ "ask-udp", ask_udp }, { "offer", offer }, { "download", download },
		{ "guest", be_guest },	{ NULL, NULL },
	};

	take_words(argc, argv, modes)->run();
	return 0;
}
