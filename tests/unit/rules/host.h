// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A host for the rules, as the plain data that the readers would give, with its trace in the fake
 * kernel. It has been up for 100 days, and its healthy eth0 has a NAPI and an irq for each queue.
 */
#pragma once

#include "check.h"

#define SECOND NS_PER_SEC
#define MS NS_PER_MS
#define DAY (86400 * SECOND)
#define NOW (100 * DAY)
/* The time so many seconds before the dump. */
#define AGO(seconds) (NOW - (uint64_t)((seconds)*1000 + 0.5) * MS)
#define NIC_PREFIX "acme 0000:01:00.0 eth0: "

/* What a production host has and a lab does not. None of them may change an answer. */
enum variation {
	WITH_HISTORY = 1 << 0,
	WITH_SIBLINGS = 1 << 1,
	WITH_SAME_NAME = 1 << 2,
	WITH_BOND = 1 << 3,
	WITH_SKEW = 1 << 4,
	ALL_VARIATIONS = (1 << 5) - 1,
	/* These may weaken an answer, and no more. */
	WITHOUT_TRACE = 1 << 5,
	WITHOUT_LOG = 1 << 6,
	ON_RHEL_7 = 1 << 7,
};

extern struct snapshot *host;
extern struct net_device *eth0;

/* CPUs 0 and 1 are the case's; the variations use others. */
void host_boot(uint32_t queues, unsigned variations);
/* As run() and run_json(), for `diagnose` and these words. */
const char *host_text(const char *words);
const cJSON *host_json(const char *words);
const char *host_timeline(const char *words);
/* "fault: tx-not-completing eth0 1", with "; " between findings. */
const char *host_verdict(const char *words);

struct net_device *add_nic(const char *name, const char *bus_address, uint32_t queues);
struct net_device *add_upper(const char *name, const char *kind, struct net_device *lower);
void add_lower(struct net_device *upper, struct net_device *lower);
/* Gives it 10.0.SUBNET.1. */
struct net_device *with_address(struct net_device *device, uint8_t subnet);

static inline struct ip_address ipv4(uint8_t subnet, uint8_t host_part)
{
	return (struct ip_address){ 4, { 10, 0, subnet, host_part } };
}

/* A container's eth0, whose other end is veth0. */
struct net_device *add_container(void);
struct ring *add_ring(bool tx, int32_t queue, uint64_t outstanding, uint64_t done);
/* One process with one thread, 700:server. */
struct holders held_by(char state, uint64_t idle_for);
struct inet_socket *add_full_socket(const char *protocol, char reader_state, uint64_t idle_for);
struct task task_named(int32_t pid, const char *comm);

#define txq(index) (&eth0->queues.items[index])
#define napi_of(index) (&eth0->napis.items[index])
#define irq_of(index) (&eth0->irqs.items[index])
#define cpu_of(index) (&host->cpus.items[index])

/* Stops the queue with bytes in flight and a backlog, and trans_start this old. */
void stop_queue(int32_t queue, uint64_t state, uint64_t bytes_in_flight, uint64_t age);
/* SCHED, and on no list. */
void claim_napi(int32_t queue);
void drop_bql(void);

void log_at(uint64_t time, const char *format, ...) PRINTF_LIKE(2);
void log_watchdog(uint64_t time, int32_t queue);

/* An event at a time of the log's clock. A host is traced if it has any, from 60 s before the dump.
 */
void event_at(uint64_t time, unsigned cpu, const char *format, ...) PRINTF_LIKE(3);
/* A packet of 1,000 bytes that reaches eth0's driver. Returns its skb. */
uint64_t send_at(uint64_t time, unsigned cpu, int32_t queue);
/* An interrupt of that queue, whose poll frees `skb` unless it is 0, and receives `packets`. */
void poll_at(uint64_t time, unsigned cpu, int32_t queue, uint64_t skb, unsigned packets);
/* One packet sent and completed. */
void complete_at(uint64_t time, int32_t queue);
/* The container's eth0 sends a packet to veth0, or the other way. */
void cross_veth_at(uint64_t time, unsigned cpu, bool outwards);
/* The instance that the events go to is the recorder's, and this is a line of its watcher. */
void use_recorder(void);
void mark_at(uint64_t time, const char *kind, const char *rest);
/* Switches the per-packet events off, as the recorder's --light does. */
void trace_lightly(void);
/* The CPU raises its timer softirq ten times a second, so that the machine is seen to run. */
void keep_awake(unsigned cpu, uint64_t from, uint64_t until);

enum health {
	SILENT,
	ANSWERED,
	IDLE
};

/* Each has a peer of its own, behind the gateway 10.0.0.`gateway`. */
void add_connections(const struct net_device *device, unsigned count, enum health health,
		     uint8_t gateway);
