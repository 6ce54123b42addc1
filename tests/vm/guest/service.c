// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Programs that hold kernel resources, for test guests: service MODE [NAME=VALUE]...
 *
 *   listen     port= backlog= reads=0|1 wakes=MILLISECONDS|-1
 *                                           accepts for ever; reads what comes, or leaves it
 *   connect    to= port= count= size= every=MILLISECONDS leave=0|1
 *                                           opens connections and writes to each, once or
 *                                           again and again; leave=1 exits and orphans them
 *   udp-ports  port= count=                 binds ports that it never reads
 *   tap        dev= vhost=0|1               creates a tap and reads it; may own a vhost worker
 *   nfqueue    queue= length=               accepts each packet of an NFQUEUE, whose length is
 *                                           the kernel's unless it is given
 *   hold-rtnl  dev=                         an ethtool call that faults on a page for ever
 *
 * Every mode takes name=, goes into the background once it is ready, and prints its pid.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink_queue.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <linux/userfaultfd.h>
#include <linux/vhost.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "words.h"

#define MAX_SOCKETS 4000

static char payload[1 << 16];

static int open_socket(int type, const char *host, long port,
		       int (*attach)(int, const struct sockaddr *, socklen_t))
{
	struct sockaddr_in address = { AF_INET, htons(port), { inet_addr(host) }, { 0 } };
	int fd = (int)must(socket(AF_INET, type, 0), "socket");

	/* A refusal is what some scenarios are after. */
	(void)attach(fd, (struct sockaddr *)&address, sizeof(address));
	return fd;
}

static int bind_to(int fd, const struct sockaddr *address, socklen_t size)
{
	return (int)must(bind(fd, address, size), "bind");
}

static int connect_to(int fd, const struct sockaddr *address, socklen_t size)
{
	return connect(fd, address, size);
}

static void watch(int poller, int fd)
{
	struct epoll_event event = { EPOLLIN, { .fd = fd } };

	must(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
}

static void serve(void)
{
	int listener = open_socket(SOCK_STREAM, "0.0.0.0", number("port", NULL), bind_to);
	int poller = (int)must(epoll_create1(0), "epoll_create1");
	struct epoll_event event;

	must(listen(listener, (int)number("backlog", "1024")), "listen");
	watch(poller, listener);
	go_into_background();
	for (;;) {
		if (epoll_wait(poller, &event, 1, (int)number("wakes", "100")) < 1)
			continue;
		if (event.data.fd != listener) {
			if (read(event.data.fd, payload, sizeof(payload)) <= 0)
				close(event.data.fd);
			continue;
		}

		int fd = (int)must(accept(listener, NULL, NULL), "accept");

		if (number("reads", "1"))
			watch(poller, fd);
	}
}

static void make_connections(void)
{
	static int fds[MAX_SOCKETS];
	long count = number("count", "1") % MAX_SOCKETS, every = number("every", "0");
	size_t size = number("size", "100") % sizeof(payload);

	for (long i = 0; i < count; i++)
		fds[i] = open_socket(SOCK_STREAM | SOCK_NONBLOCK, text("to", NULL),
				     number("port", NULL), connect_to);
	sleep(1);
	if (!number("leave", "0"))
		go_into_background();
	do {
		for (long i = 0; i < count; i++)
			send(fds[i], payload, size, MSG_NOSIGNAL);
	} while (every && !usleep(1000 * every));
	if (!number("leave", "0"))
		pause();
}

static void hold_udp_ports(void)
{
	for (long i = 0; i < number("count", NULL); i++)
		open_socket(SOCK_DGRAM, "0.0.0.0", number("port", NULL) + i, bind_to);
	go_into_background();
	for (;;)
		usleep(100000);
}

static struct ifreq about_device(void)
{
	struct ifreq request = { 0 };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", text("dev", NULL));
	return request;
}

static void read_tap(void)
{
	struct ifreq request = about_device();
	int fd = (int)must(open("/dev/net/tun", O_RDWR), "open");

	request.ifr_flags = IFF_TAP | IFF_NO_PI;
	must(ioctl(fd, TUNSETIFF, &request), "TUNSETIFF");
	go_into_background();
	if (number("vhost", "0"))
		must(ioctl((int)must(open("/dev/vhost-net", O_RDWR), "open"), VHOST_SET_OWNER),
		     "VHOST_SET_OWNER");
	for (;;)
		must(read(fd, payload, sizeof(payload)), "read");
}

static void tell_queue(int fd, int message, int attribute, const void *value, size_t size)
{
	struct {
		struct nlmsghdr header;
		struct nfgenmsg family;
		struct nlattr attribute;
		char value[8];
	} request = { { sizeof(request), NFNL_SUBSYS_QUEUE << 8 | message, NLM_F_REQUEST, 0, 0 },
		      { AF_UNSPEC, NFNETLINK_V0, htons(number("queue", NULL)) },
		      { NLA_HDRLEN + size, attribute },
		      { 0 } };

	memcpy(request.value, value, size);
	request.header.nlmsg_len -= sizeof(request.value) - size;
	must(send(fd, &request, request.header.nlmsg_len, 0), "send");
}

static void serve_nfqueue(void)
{
	const struct nfqnl_msg_config_cmd command = { .command = NFQNL_CFG_CMD_BIND };
	const struct nfqnl_msg_config_params copy = { .copy_mode = NFQNL_COPY_META };
	uint32_t length = htonl(number("length", "0"));
	int fd = (int)must(socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER), "socket");

	tell_queue(fd, NFQNL_MSG_CONFIG, NFQA_CFG_CMD, &command, sizeof(command));
	tell_queue(fd, NFQNL_MSG_CONFIG, NFQA_CFG_PARAMS, &copy, sizeof(copy));
	if (length)
		tell_queue(fd, NFQNL_MSG_CONFIG, NFQA_CFG_QUEUE_MAXLEN, &length, sizeof(length));
	go_into_background();
	for (;;) {
		struct nfqnl_msg_verdict_hdr verdict = { .verdict = htonl(NF_ACCEPT) };

		must(read(fd, payload, sizeof(payload)), "read");
		/* The first attribute is the packet's header, which begins with its id. */
		memcpy(&verdict.id, payload + NLMSG_SPACE(sizeof(struct nfgenmsg)) + NLA_HDRLEN,
		       sizeof(verdict.id));
		tell_queue(fd, NFQNL_MSG_VERDICT, NFQA_VERDICT_HDR, &verdict, sizeof(verdict));
	}
}

/* The kernel reads the command, takes the RTNL, and faults on writing the answer behind it. */
static void hold_rtnl(void)
{
	const uint32_t get_link = 0xa;
	struct ifreq request = about_device();
	struct uffdio_api api = { .api = UFFD_API };
	size_t page = getpagesize();

	go_into_background();

	char *pages = mmap(NULL, 2 * page, PROT_WRITE | PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
	struct uffdio_register range = { { (uintptr_t)(pages + page), page },
					 UFFDIO_REGISTER_MODE_MISSING,
					 0 };
	int faults = (int)must(syscall(SYS_userfaultfd, 0), "userfaultfd");

	must(ioctl(faults, UFFDIO_API, &api), "UFFDIO_API");
	must(ioctl(faults, UFFDIO_REGISTER, &range), "UFFDIO_REGISTER");
	request.ifr_data = memcpy(pages + page - sizeof(get_link), &get_link, sizeof(get_link));
	must(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCETHTOOL, &request), "SIOCETHTOOL");
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "listen", serve },
		{ "connect", make_connections },
		{ "udp-ports", hold_udp_ports },
		{ "tap", read_tap },
		{ "nfqueue", serve_nfqueue },
		{ "hold-rtnl", hold_rtnl },
		{ NULL, NULL },
	};
	const struct mode *mode = take_words(argc, argv, modes);

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MAX_SOCKETS, MAX_SOCKETS }), "setrlimit");
	mode->run();
	return 0;
}
