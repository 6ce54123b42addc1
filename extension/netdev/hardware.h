// SPDX-License-Identifier: GPL-2.0-or-later
/* What a device's driver knows, in the same terms for every driver. drivers/ fills it in. */
#pragma once

#include "util/vec.h"

/* For a CPU, queue or interrupt number that is not known or does not apply. */
#define NO_INDEX (-1)

struct ring {
	uint64_t address;
	/* The driver's name for it, the name of its struct, and a crash command that shows it. */
	const char *name, *type, *check;
	/* The `mod -s` without which crash does not know that struct, or NULL. */
	const char *before_check;
	bool tx;
	/* NO_INDEX for one that carries no packets, or is not in use. */
	int32_t queue;
	/* A transmit ring of XDP's own, which serves none of the stack's queues. */
	bool for_xdp;
	uint32_t size;
	struct maybe producer, consumer;
	/* Where the driver keeps them: its free descriptors, and the device's own index. */
	struct maybe free, device_index;
	/*
	 * What the device was given and the driver has not cleaned, and the part of that which the
	 * device has finished. On a receive ring these are posted buffers and unread frames.
	 */
	struct maybe outstanding, done;
	/* Some are done, but this device finishes whatever it holds when a dump is taken. */
	bool done_by_dump;
	/* It takes no more, though some slots are not given out yet, or have been read. */
	bool is_full;
	/* How many finished descriptors a healthy device may leave unreported for any time. */
	uint32_t unreported;
	/* Of the oldest outstanding packet, if the driver stamps it; else NO_TIME. */
	uint64_t oldest_age;
	uint64_t napi; /* its napi_struct, or 0 */
	int32_t irq;
	/* The driver's own, for reading the slots. */
	const struct reading *source;
};

enum driver_trait {
	/* Sent packets are cleaned only by the next send, so an idle queue keeps some for ever. */
	LAZY_TX_CLEAN = 1 << 0,
	/* Each send also cleans, with or without an interrupt. */
	CLEANS_ON_SEND = 1 << 1,
	/* It has no BQL, yet cleans each packet soon after the device is done. */
	PROMPT_TX_CLEAN = 1 << 2,
	/* The device is a hypervisor's, and no pause frame reaches it. */
	HAS_BACKEND = 1 << 3,
	/* kdump's reset, or the hypervisor's stop, makes the device hand back all that it held. */
	RESET_COMPLETES = 1 << 4,
	/* A task or a NAPI takes from its rings, and no device does. */
	SOFTWARE_RINGS = 1 << 5,
	/* Its backend is a card or a host of its own, which does not stop with the guest. */
	BACKEND_RUNS_ON = 1 << 6,
};

struct hardware {
	const struct driver *driver; /* NULL for one that drivers/ does not know */
	unsigned traits;
	VEC(struct ring) rings;
	/* If it should have rings and none was read: why, or the `mod -s` that would help. */
	const char *rings_problem;
	/* A ring's indexes were impossible, or its memory is not in the dump. */
	bool rings_damaged;

	/* The reset and error flags that are set, by the driver's names, and what they mean. */
	struct lines flags;
	bool resetting, failed;
	/* The driver has a flag for a failure, and that was read. */
	bool tells_failure;
	/* Totals since the driver was loaded. */
	struct maybe pause_frames, rx_missed;
	/* What its XDP programs have seen and dropped, where the driver counts both. */
	struct maybe xdp_packets, xdp_drops;
	const char *firmware;
};

enum log_kind {
	LOG_OTHER,
	/* These are about one device, or one bus function. */
	LOG_WATCHDOG,
	LOG_HANG,
	LOG_HANG_AND_RESET,
	LOG_RESET,
	LOG_RESET_DONE,
	LOG_RESET_FAILED,
	LOG_LINK_UP,
	LOG_LINK_DOWN,
	LOG_DEVICE_ERROR, /* the device or its firmware is dead, or off the bus */
	LOG_IRQ_LOST,
	LOG_PAUSED, /* a timeout that the driver puts down to pause frames */
	LOG_RX_FAULT,
	LOG_BUS_FAULT, /* an error of PCIe or the IOMMU, which a device may survive */
	LOG_PORT_DOWN, /* a bond's word on one of its ports */
	LOG_FAILOVER,
	LOG_ERROR, /* any other error, which need not have stopped the device */
	/* These are about the machine. */
	LOG_NO_MEMORY,
	LOG_NOBODY_CARED,
	LOG_LOCKUP,
	LOG_LIMIT,
	LOG_UNREGISTER,
	LOG_REMARK, /* about the network, and no error */
	LOG_KIND_COUNT
};
