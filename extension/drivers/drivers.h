// SPDX-License-Identifier: GPL-2.0-or-later
/* What the rest of the program may ask about drivers. No driver is named outside this folder. */
#pragma once

#include "netdev/snapshot.h"

/* Fills in each device's `hardware`. */
void drivers_read(struct snapshot *snapshot);

/*
 * What a log record about this device says. `message` is the whole record, with its lines joined
 * by "; ". `queue` is the transmit queue that it names, or NO_INDEX.
 */
enum log_kind driver_log_kind(const struct net_device *device, const char *message, int32_t *queue);

/* What a PCI bridge's record says about every device below it, or LOG_OTHER. */
enum log_kind bridge_log_kind(const char *message);

/* Whether the function is one by which this device's driver resets or closes it. */
bool driver_is_reset_function(const struct net_device *device, const char *function);

/* `age` is NO_TIME unless the driver stamps its packets. */
typedef void skb_sink(void *context, uint64_t skb, uint64_t age);

/* The skbs that a ring holds, oldest first where the ring knows their order. */
void ring_each_skb(struct snapshot *snapshot, const struct net_device *device,
		   const struct ring *ring, skb_sink *sink, void *context);

enum slot_state {
	SLOT_UNKNOWN,
	SLOT_FREE,
	SLOT_DONE,    /* and not cleaned */
	SLOT_PENDING, /* the device has it */
};

struct ring_slot {
	uint32_t index;
	uint64_t address;
	enum slot_state state;
	bool is_consumer, is_producer;
	/* Its bytes in hex, and its fields as "name value ..."; NULL if it is not in the dump. */
	const char *bytes, *fields;
	uint64_t skb, age;
};

struct ring_slots {
	struct ring_slot *items;
	size_t count, capacity;
};

/* The descriptors from `before` the consumer to `after` it. Some drivers have none to show. */
struct ring_slots ring_descriptors(const struct ring *ring, uint32_t before, uint32_t after);
/* The same of its completion queue, if the device reports there. */
struct ring_slots ring_completions(const struct ring *ring, uint32_t before, uint32_t after);
/* The slot that the driver cleans next; unknown for a ring that has no slots of one size. */
struct maybe ring_first_slot(const struct ring *ring);
