// SPDX-License-Identifier: GPL-2.0-or-later
/* The network's state at the dump, as plain data. Any value may be unknown. */
#pragma once

#include "netdev/dump.h"
#include "netdev/hardware.h"
#include "netdev/hooks.h"
#include "netdev/limits.h"
#include "netdev/link.h"
#include "netdev/nfqueue.h"
#include "netdev/routes.h"
#include "netdev/snmp.h"
#include "netdev/sockets.h"
#include "netdev/storage.h"
#include "netdev/xsk.h"
#include "target/list.h"
#include "target/tasks.h"

#define MAX_NAMESPACES 1000000
#define MAX_QUEUES 65536
#define MAX_PER_DEVICE 65536 /* NAPIs, lower devices, virtqueues */
#define MAX_IRQS 1000000
#define MAX_WAITERS 1000000

struct task {
	uint64_t address; /* 0 if there is no such task */
	int32_t pid, cpu;
	const char *comm;
	char state; /* R, S, D, I or T as ps has them, or ? */
	bool on_cpu, real_time;
	/* Since it last ran, since it got its CPU, and since it began to wait for one. */
	uint64_t idle_for, running_for, waiting_for;
};

struct qdisc {
	uint64_t address;
	const char *kind;
	bool shared; /* between queues of the device */
	struct maybe packets, bytes, drops, running, scheduled;
	/* Of one that paces its packets and has some: whether its qdisc_watchdog will run it. */
	struct maybe timer_armed;
};

#define QUEUE_DRV_XOFF 1
#define QUEUE_STACK_XOFF 2
#define QUEUE_FROZEN 4

struct tx_queue {
	uint64_t address;
	int32_t index, lock_owner;
	struct maybe state, timeouts;
	uint64_t trans_start_age;
	/* Unknown too if the driver does not use BQL. */
	struct maybe bytes_in_flight, bql_limit, bql_completed;
	struct qdisc qdisc;
	uint64_t napi; /* its napi_struct, where the kernel keeps that */
};

struct napi {
	uint64_t address;
	const char *poll, *state_names;
	struct maybe state, weight;
	/* `scheduled` is false for a disabled NAPI, although that has the SCHED bit. */
	bool scheduled, disabled, being_disabled, threaded, thread_woken, busy_polled;
	/* Linked may mean a softirq's private list, which no CPU's softnet_data shows. */
	struct maybe linked;
	int32_t listed_on_cpu, irq;
	struct task thread;
};

struct irq_line {
	uint64_t address;
	/* `cpu` is where it is routed now, if that is one CPU. */
	int32_t number, cpu, busiest_cpu;
	const char *name;
	struct maybe depth, count, unhandled;
	bool masked, in_progress, spurious, shared;
	/* Only its name ties it to the device, by the bus address, which other drivers share. */
	bool by_bus_address;
	/* It also serves a ring of another netdev of that function. */
	bool serves_sibling;
};

struct net_device {
	uint64_t address;
	const char *name; /* "?" if unreadable */
	uint64_t net;	  /* its struct net, whose inode number is `namespace` */
	struct maybe namespace, ifindex, queue_count;
	const char *driver, *bus_address;
	/* Directly above and below it, in any namespace, and the other end of a veth. */
	VEC(struct net_device *) uppers, lowers;
	struct net_device *peer;
	/* Of an Open vSwitch datapath: its internal ports, which the kernel does not list as
	 * uppers. */
	VEC(struct net_device *) internal_ports;
	/* It has no qdisc and no hardware, so no packet waits in it. */
	bool is_noqueue;
	bool is_loopback;
	/* The next device of the same name, in another namespace. */
	struct net_device *next_same_name;
	bool name_is_shared;

	struct maybe up, present, carrier;
	/* Of its parent: "frozen" or "failed for good" after a PCI error, else NULL. */
	const char *bus_error;
	bool runtime_suspended;
	/* Its PCI function is a hypervisor's, or has SR-IOV virtual functions. */
	bool has_virtual_vendor, has_vfs;
	/* A bridge, a bond, Open vSwitch or a macvlan takes what it receives. */
	bool has_rx_handler;
	/* It is on no list any more, and only its name, address and namespace are filled in. */
	bool unregistered;
	uint64_t watchdog_period; /* 0 if it has no watchdog */
	bool has_xdp, xdp_is_known;
	/* The driver locks for itself, and the core then does not set trans_start. */
	bool lltx;
	bool damaged;
	VEC(struct tx_queue) queues;
	VEC(struct napi) napis;
	VEC(struct irq_line) irqs;
	struct hardware hardware;
	struct link link;
};

struct devices {
	VEC(struct net_device) all;
	struct intern_table names;
	VEC(struct net_device *) by_name;
	struct map by_address;
	struct addresses namespaces; /* each struct net */
	/* init_net, and its inode number. */
	uint64_t host_net;
	struct maybe host_netns;
	bool complete;
};

#define PENDING_NET_RX (1 << 3)
#define PENDING_NET (1 << 2 | PENDING_NET_RX)

struct cpu_state {
	uint32_t cpu;
	uint64_t softnet;
	struct maybe pending, backlog, processed, dropped, squeezed;
	struct maybe in_softirq, softirqs_disabled, in_net_rx;
	struct task current, ksoftirqd;
	/* Its task has a busy poll on its stack. Only read if some NAPI is on no list. */
	bool busy_polls;
	/* The NMI that stopped it found it inside an interrupt handler. */
	bool in_hardirq;
	bool damaged;
	/* How long its timer tick, and its pending softirqs, are overdue. */
	uint64_t tick_overdue, softirqs_overdue;
};

struct rtnl {
	uint64_t address;
	struct maybe locked;
	struct task owner;
	VEC(struct task) waiters;
	/* From the words on the sleeping owner's stack, so some may be left-overs. */
	struct lines functions;
	const struct net_device *device;
};

struct unregistering_device {
	struct net_device device;
	struct maybe references;
	struct task waiter;
};

struct unregistering {
	bool searched, known;
	VEC(struct unregistering_device) devices;
	/* The worker that is in cleanup_net(), if one is. */
	struct task cleanup_worker;
	struct lines cleanup_functions;
	/* If it runs: the lesser of its time on a CPU and the time since it was last idle. */
	uint64_t cleanup_busy_for;
	/* More namespaces wait for it. */
	bool cleanup_has_backlog;
};

#define LOGLEVEL_ERR 3

struct log_line {
	uint64_t time;
	const char *text; /* the lines of one record are joined by "; " */
	bool is_error;	  /* KERN_ERR or worse */
};

/* What turns a time of one of ftrace's clocks into the log's. */
struct clock_offset {
	const char *name;
	int64_t to_log;
	uint64_t clock_error;
	bool drifts; /* so the offset holds only at the dump */
};

struct task_list {
	bool read, whole;
	struct task_entries all;
};

struct snapshot {
	struct target *target;
	struct maybe hz, jiffies;
	/* The time of the dump on the log's clock, and of the last tick of any CPU. */
	uint64_t now, last_tick;
	/* The log's first word of the panic or fatal oops; NO_TIME if it has none. */
	uint64_t panic_began;
	VEC(struct clock_offset) clocks;
	/* Added to a time of the log, it gives nanoseconds since 1970. */
	struct maybe wall_offset;
	/* CLOCK_MONOTONIC and CLOCK_REALTIME at the last tick. */
	struct maybe monotonic, wall;
	struct maybe backlog_limit;
	struct devices *devices;
	VEC(struct cpu_state) cpus;
	struct rtnl rtnl;
	/* The kernel's own records. Those that programs wrote are only counted. */
	VEC(struct log_line) log;
	size_t program_lines;
	struct dump dump;
	bool irqs_known, irqs_damaged, log_known;
	/* Whether a NAPI that was added and never enabled can be told from a scheduled one. */
	bool marks_unused_napis;

	/* Each is empty until the function in its header is called. */
	struct task_list tasks;
	struct open_files files;
	struct inet_sockets inet;
	struct limits limits;
	struct routes routes;
	struct neighbours neighbours;
	struct nfqueues nfqueues;
	struct xdp_sockets xdp_sockets;
	struct hooks hooks;
	struct storage storage;
	struct snmp_names snmp;
	struct unregistering unregistering;
	bool links_searched;
	/* What a flow's path has needed so far, by the address of what holds it. */
	struct map fibs, bridges, xfrms, nf_hooks, nf_chains, nft_sets, expr_kinds, xt_tables,
		xt_extensions;
	struct conntrack *conntrack;
};

/* Only what identifies each device, which is all that the charts need. */
struct devices *devices_list(struct target *target);
/* Fills in the look-ups by name and address, once `all` is complete. */
void devices_index(struct scope *scope, struct devices *devices);
/* netdev_priv(), or 0 if that is not known. */
uint64_t device_private(struct target *target, const struct net_device *device);
/* The first of the devices with that name, or NULL. */
struct net_device *devices_named(const struct devices *devices, const char *name);

/* How long ago a jiffies stamp was: 0 if it lies ahead, and NO_TIME if it was never set. */
uint64_t clock_age(const struct snapshot *snapshot, struct maybe stamp);
/* The same for a time of CLOCK_MONOTONIC, but NO_TIME if that lies ahead. */
uint64_t clock_monotonic_age(const struct snapshot *snapshot, uint64_t time);

struct snapshot *snapshot_take(struct target *target, struct devices *devices);
/* Once the rings are read: hands a bus function's interrupts to those of its netdevs that use them.
 */
void snapshot_deal_irqs(struct snapshot *snapshot);

/* Sets `panic_began` if this line of the log says so. */
void log_note_death(struct snapshot *snapshot, uint64_t time, const char *text);

const struct task_list *tasks_list(struct snapshot *snapshot);
/* Goes through the stacks of the tasks in state D, the first time. */
void unregistering_read(struct snapshot *snapshot);

/*
 * Whether the kernel may leave a finished skb for the CPU that allocated it to free, which that
 * does, and logs, only when it next runs NET_RX.
 */
static inline bool kernel_defers_frees(struct target *target)
{
	/* The symbol first, because gdb takes long to find that it does not know a type. */
	return target_symbol(target, "net_hotdata").known &&
	       field_exists(target, HOTDATA_DEFER_NODES);
}

/* The most that the driver held at the dump: BQL's count, or UINT64_MAX if that cannot tell. */
uint64_t device_most_bytes_held(struct target *target, const struct net_device *device);

struct device_list {
	const struct net_device **items;
	size_t count, capacity;
};

/* The device itself, then all that are stacked on it at any height, each once. */
struct device_list device_and_uppers(struct scope *scope, const struct net_device *device);
bool device_list_has(const struct device_list *list, const struct net_device *device);
/* The inode number of a struct net. */
struct maybe netns_inode(const struct devices *devices, uint64_t net);

/* The longest that the RTNL's owner or any of its waiters has slept. */
struct age rtnl_held_for(const struct snapshot *snapshot);

/* Other devices lose their carrier in everyday use: a bridge with no port, a veth with no peer. */
static inline bool device_has_link(const struct net_device *device)
{
	return device->bus_address || device->link.bond;
}

static inline bool device_is_emulated(const struct net_device *device)
{
	return device->has_virtual_vendor || (device->hardware.traits & HAS_BACKEND);
}

/* Up, present and with carrier. */
bool device_should_work(const struct net_device *device);
bool queue_is_stopped(const struct tx_queue *queue);
/* Whether the qdisc sends whenever it can, and whether it drops before it is full. */
bool qdisc_conserves_work(const struct qdisc *qdisc);
bool qdisc_drops_on_purpose(const struct qdisc *qdisc);

/* Scheduled, yet on no list and with no thread or busy poller to serve it. */
bool napi_is_on_no_list(const struct napi *napi);

/* "DRV_XOFF|STACK_XOFF", "running" or "unknown". */
const char *queue_state_names(const struct tx_queue *queue);
