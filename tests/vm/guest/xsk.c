// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * XDP for test guests: xsk MODE [NAME=VALUE]...
 *
 *   receive  dev= queue= frames= ring= zero_copy=
 *            reads the queue through an AF_XDP socket, whose receive ring has room for ring= of its
 *            frames, and keeps the count in /run/NAME.answered
 *   reflect  dev=      has every frame sent back
 *
 * Each goes into the background, and prints its pid.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/if_xdp.h>
#include <net/if.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "words.h"

#define FRAME_SIZE 4096
#define MAX_QUEUES 16

struct ring {
	_Atomic uint32_t *producer, *consumer;
	void *entries;
};

static uint32_t bpf(int command, union bpf_attr *attributes)
{
	return (uint32_t)must(syscall(SYS_bpf, command, attributes, sizeof(*attributes)), "bpf");
}

static void attach(uint32_t device, const struct bpf_insn *program, size_t size)
{
	static union bpf_attr load, link;

	load.prog_type = BPF_PROG_TYPE_XDP;
	load.insns = (uintptr_t)program;
	load.insn_cnt = (uint32_t)(size / sizeof(*program));
	load.license = (uintptr_t) "GPL";
	link.link_create.prog_fd = bpf(BPF_PROG_LOAD, &load);
	link.link_create.target_ifindex = device;
	link.link_create.attach_type = BPF_XDP;
	bpf(BPF_LINK_CREATE, &link);
}

static void reflect(void)
{
	static const struct bpf_insn program[] = { { BPF_ALU64 | BPF_MOV, 0, 0, 0, XDP_TX },
						   { BPF_JMP | BPF_EXIT, 0, 0, 0, 0 } };

	attach(if_nametoindex(text("dev", NULL)), program, sizeof(program));
	go_into_background();
	pause();
}

/* The program is: return bpf_redirect_map(map, context->rx_queue_index, XDP_PASS). */
static void redirect(uint32_t device, uint32_t queue, int socket)
{
	static union bpf_attr create, update;

	create.map_type = BPF_MAP_TYPE_XSKMAP;
	create.key_size = create.value_size = sizeof(uint32_t);
	create.max_entries = MAX_QUEUES;
	update.map_fd = bpf(BPF_MAP_CREATE, &create);
	update.key = (uintptr_t)&queue;
	update.value = (uintptr_t)&socket;
	bpf(BPF_MAP_UPDATE_ELEM, &update);

	const struct bpf_insn program[] = {
		{ BPF_LDX | BPF_MEM | BPF_W, 2, 1, offsetof(struct xdp_md, rx_queue_index), 0 },
		{ BPF_LD | BPF_DW, 1, BPF_PSEUDO_MAP_FD, 0, (int32_t)update.map_fd },
		{ 0 },
		{ BPF_ALU64 | BPF_MOV, 3, 0, 0, XDP_PASS },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_redirect_map },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	attach(device, program, sizeof(program));
}

static void *map(int fd, size_t size, off_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static struct ring map_ring(int fd, const struct xdp_ring_offset *at, size_t size, off_t offset)
{
	char *memory = map(fd, at->desc + size, offset);

	return (struct ring){ (void *)(memory + at->producer), (void *)(memory + at->consumer),
			      memory + at->desc };
}

static void set_option(int fd, int name, const void *value, socklen_t size)
{
	must(setsockopt(fd, SOL_XDP, name, value, size), "setsockopt");
}

static void receive(void)
{
	uint32_t frames = (uint32_t)number("frames", "1024"), size = (uint32_t)number("ring", "64");
	struct sockaddr_xdp address = { AF_XDP, number("zero_copy", "0") ? XDP_ZEROCOPY : XDP_COPY,
					if_nametoindex(text("dev", NULL)),
					(uint32_t)number("queue", "0"), 0 };
	struct xdp_umem_reg umem = { .len = (uint64_t)frames * FRAME_SIZE,
				     .chunk_size = FRAME_SIZE };
	struct xdp_mmap_offsets at;
	socklen_t length = sizeof(at);
	int fd = (int)must(socket(AF_XDP, SOCK_RAW, 0), "socket");
	char path[64];

	/* The frames are pinned to the process that registers them. */
	go_into_background();
	umem.addr = (uintptr_t)map(-1, umem.len, 0);
	set_option(fd, XDP_UMEM_REG, &umem, sizeof(umem));
	set_option(fd, XDP_UMEM_FILL_RING, &frames, sizeof(frames));
	set_option(fd, XDP_UMEM_COMPLETION_RING, &size, sizeof(size));
	set_option(fd, XDP_RX_RING, &size, sizeof(size));
	must(getsockopt(fd, SOL_XDP, XDP_MMAP_OFFSETS, &at, &length), "getsockopt");

	struct ring fill =
		map_ring(fd, &at.fr, frames * sizeof(uint64_t), XDP_UMEM_PGOFF_FILL_RING);
	struct ring rx = map_ring(fd, &at.rx, size * sizeof(struct xdp_desc), XDP_PGOFF_RX_RING);
	uint64_t *buffers = fill.entries;
	const struct xdp_desc *received = rx.entries;

	for (uint32_t i = 0; i < frames; i++)
		buffers[i] = (uint64_t)i * FRAME_SIZE;
	*fill.producer = frames;
	redirect(address.sxdp_ifindex, address.sxdp_queue_id, fd);
	must(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	snprintf(path, sizeof(path), "/run/%s.answered", text("name", "xsk"));

	int counter = (int)must(open(path, O_WRONLY | O_CREAT, 0644), "open");

	for (;;) {
		while (*rx.consumer != *rx.producer) {
			buffers[*fill.producer % frames] = received[*rx.consumer % size].addr;
			++*rx.consumer;
			++*fill.producer;
		}
		lseek(counter, 0, SEEK_SET);
		dprintf(counter, "%u\n", *rx.consumer);
		poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1);
	}
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = { { "receive", receive },
					     { "reflect", reflect },
					     { NULL, NULL } };

	take_words(argc, argv, modes)->run();
}
