// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Probes and filters, for test guests: probe MODE [NAME=VALUE]...
 *
 *   flows  file=         runs the lines of that file, and prints for each flow whether it was
 *                        answered. "serve NETNS PORT" opens TCP and UDP of both families, and
 *                        "tcp|udp NETNS SOURCE PORT DESTINATION PORT" tries one exchange.
 *   xdp    dev= verdict= attaches a native XDP program that returns that number
 *          generic=0|1   or a generic one, which any driver takes
 *
 * Both then keep their sockets or their program in the background, and print the pid.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#include <arpa/inet.h>

#include "words.h"

#define MAX_SERVERS 900
#define WAIT_MS 5
#define ROUNDS 3

static struct pollfd servers[MAX_SERVERS];
static bool is_stream[MAX_SERVERS];
static int server_count;

union endpoint {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

static union endpoint endpoint(const char *address, const char *port)
{
	uint16_t number = htons((uint16_t)strtol(port, NULL, 10));
	union endpoint end = { .ipv6 = { .sin6_family = AF_INET6, .sin6_port = number } };

	if (inet_pton(AF_INET6, address, &end.ipv6.sin6_addr) != 1)
		end.ipv4 = (struct sockaddr_in){ AF_INET, number, { inet_addr(address) }, { 0 } };
	return end;
}

static void enter(const char *netns)
{
	char path[64];

	snprintf(path, sizeof(path), "/run/netns/%s", netns);

	int fd = (int)must(open(path, O_RDONLY), path);

	must(setns(fd, CLONE_NEWNET), "setns");
	close(fd);
}

static void serve(const char *port, int type)
{
	union endpoint any = endpoint("::", port);
	int fd = (int)must(socket(AF_INET6, type | SOCK_NONBLOCK, 0), "socket"), on = 1;

	if (server_count == MAX_SERVERS)
		errx(1, "more than %d servers", MAX_SERVERS);
	must(bind(fd, &any.any, sizeof(any)), "bind");
	must(type == SOCK_STREAM ? listen(fd, SOMAXCONN)
				 : setsockopt(fd, SOL_IPV6, IPV6_RECVPKTINFO, &on, sizeof(on)),
	     "listen");
	is_stream[server_count] = type == SOCK_STREAM;
	servers[server_count++] = (struct pollfd){ fd, POLLIN, 0 };
}

/* The answer comes from the address that was asked, by whichever device its route has. */
static void echo(int fd)
{
	union endpoint from;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
	struct msghdr message = { &from, sizeof(from), &(struct iovec){ &byte, 1 },
				  1,	 control,      sizeof(control),
				  0 };

	if (recvmsg(fd, &message, 0) < 0)
		return;
	((struct in6_pktinfo *)CMSG_DATA((struct cmsghdr *)control))->ipi6_ifindex = 0;
	sendmsg(fd, &message, 0);
}

static void reset(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
	close(fd);
}

static void answer_all(void)
{
	poll(servers, server_count, 0);
	for (int i = 0; i < server_count; i++) {
		if (servers[i].revents && is_stream[i])
			reset(accept(servers[i].fd, NULL, NULL));
		else if (servers[i].revents)
			echo(servers[i].fd);
	}
}

static bool is_answered(bool tcp, union endpoint from, union endpoint to)
{
	struct pollfd client = { (int)must(socket(to.any.sa_family,
						  (tcp ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK,
						  0),
					   "socket"),
				 tcp ? POLLOUT : POLLIN, 0 };

	must(bind(client.fd, &from.any, sizeof(from)), "bind");

	bool sent = connect(client.fd, &to.any, sizeof(to)) ? errno == EINPROGRESS
							    : tcp || write(client.fd, "?", 1) == 1;

	for (int round = 0; sent && round < ROUNDS && !client.revents; round++) {
		if (!tcp)
			answer_all();
		poll(&client, 1, WAIT_MS);
	}
	reset(client.fd);
	answer_all();
	return client.revents == client.events;
}

static void flows(void)
{
	FILE *file = fopen(text("file", NULL), "r");
	char line[256], kind[8], netns[16], source[48], sport[8], destination[48], dport[8];

	while (file && fgets(line, sizeof(line), file)) {
		int count = sscanf(line, "%7s %15s %47s %7s %47s %7s", kind, netns, source, sport,
				   destination, dport);

		enter(netns);
		if (count == 3) {
			serve(source, SOCK_STREAM);
			serve(source, SOCK_DGRAM);
		} else {
			puts(is_answered(!strcmp(kind, "tcp"), endpoint(source, sport),
					 endpoint(destination, dport))
				     ? "answered"
				     : "lost");
		}
	}
	fflush(stdout);
	go_into_background();
	pause();
}

static void xdp(void)
{
	const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K,
					   .imm = (int)number("verdict", NULL) },
					 { .code = BPF_JMP | BPF_EXIT } };
	union bpf_attr load = { .prog_type = BPF_PROG_TYPE_XDP,
				.insn_cnt = 2,
				.insns = (uintptr_t)code,
				.license = (uintptr_t) "GPL",
				.prog_name = "lab_filter" };
	union bpf_attr link = {
		.link_create = { .prog_fd =
					 must(syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load)),
					      "load"),
				 .target_ifindex = if_nametoindex(text("dev", NULL)),
				 .attach_type = BPF_XDP,
				 .flags = number("generic", "0") ? XDP_FLAGS_SKB_MODE
								 : XDP_FLAGS_DRV_MODE }
	};

	must(syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof(link)), "attach");
	go_into_background();
	pause();
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = { { "flows", flows }, { "xdp", xdp }, { 0 } };

	take_words(argc, argv, modes)->run();
	return 0;
}
