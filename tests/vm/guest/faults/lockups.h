// SPDX-License-Identifier: GPL-2.0-or-later
#ifndef LOCKUPS_H
#define LOCKUPS_H

#include <linux/netdevice.h>

/* The CPU spins in an interrupt that came while it was idle, or while it ran a program. */
int lock_up(bool idle, int cpu);

/* Holds the CPU where busy_poll_stop() owns a NAPI of the device, so that a dump shows that. */
int catch_busy_poll(struct net_device *dev, int cpu);

/* Marks the queue's qdisc as running, with no CPU to run it. */
int claim_qdisc(struct netdev_queue *queue);

/* Each flow that leaves the caller's namespace keeps a reference, so cleanup_net() never ends. */
int leak_conntrack(void);

#endif
