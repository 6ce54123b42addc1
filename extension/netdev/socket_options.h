// SPDX-License-Identifier: GPL-2.0-or-later
/* What steers one socket's packets, which only a flow's path needs. */
#pragma once

#include "netdev/snapshot.h"

struct socket_options {
	struct maybe mark, uid;
	uint8_t tos;
	/* The ifindex of SO_BINDTODEVICE, and that by which its last packet came; 0 for none. */
	int32_t bound_to, last_ingress;
	/* The transmit queue that it last used, or NO_INDEX. */
	int32_t queue;
	/* IP_TRANSPARENT, IPV6_V6ONLY, and an IPsec policy of its own. */
	bool is_transparent, is_ipv6_only, has_xfrm_policy;
	/* Some packet has come to it from a NAPI, and so from outside. */
	bool has_received;
	/* The first BPF program that its packets pass, by its cgroup or its filter; or NULL. */
	const char *egress_program, *ingress_program;
};

struct socket_options socket_options_read(struct snapshot *snapshot,
					  const struct inet_socket *socket);

/* The system call that a sleeping task is in, such as "write"; NULL if that is not known. */
const char *task_system_call(struct snapshot *snapshot, const struct task *task);
/* Since it was started; NO_TIME if that is not known. */
uint64_t task_age(struct snapshot *snapshot, const struct task *task);
