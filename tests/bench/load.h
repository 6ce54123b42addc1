// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernels built in memory whose buffers are full of traffic. */
#pragma once

#include "fake/fake.h"

/* A packet that does not finish keeps its address to itself. */
enum fate {
	ALL_FINISH,
	NONE_FINISH, /* each received one stays in its socket, and its answer in the driver */
	NONE_READ,   /* and nothing is sent */
	NONE_SENT,   /* out of the qdisc, and nothing is received */
};

struct traffic {
	uint32_t cpus, devices;
	uint64_t events, burst;
	enum fate fate;
};

/* Every CPU is busy all the time, and each burst is on a device taken at random. */
struct fake *busy_machine(struct traffic traffic);

/* The size of the smallest buffer that would hold its events. */
uint64_t bytes_logged(const struct fake *kernel);
