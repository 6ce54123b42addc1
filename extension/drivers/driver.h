// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How a driver is described. Each has one file here, which names itself with DRIVER().
 *
 * A row is a path as target/object.h has them, or several with spaces between. The first is taken
 * that the types have and that meets no NULL pointer. A path starts at the ring; after "^" at the
 * driver's private struct; and after "%" at the ring's ROW_CQ. "[@]" is the ring's place, and "[#]"
 * a slot; in the rows that find the ring, its completion queue, its NAPI and its interrupt, "[#]"
 * is the ring's `second_place`. A row that starts with "?" is one that some kernels lack.
 */
#pragma once

#include "drivers/drivers.h"
#include "target/object.h"

#define MAX_RING_SIZE (UINT32_C(1) << 24)

enum row {
	ROW_COUNT, /* how many rings there are; without it, one for each transmit queue */
	ROW_RING,  /* without it, the private struct is the ring */
	ROW_CQ,	   /* its completion queue */
	ROW_SIZE,  /* a number, or an array with an element for each slot */
	ROW_MASK,  /* or the size less one */
	ROW_PRODUCER,
	ROW_CONSUMER,
	ROW_DEVICE_INDEX, /* the consumer index that the device writes to memory */
	ROW_DESCRIPTORS,
	ROW_LAST, /* a packet's last descriptor, by its first slot: an index or a pointer */
	ROW_SKB,
	ROW_NOT_SKB, /* has a bit of `not_skb_mask` if the slot holds something else */
	ROW_STAMP,   /* in jiffies */
	ROW_NAPI,
	ROW_IRQ,
	ROW_IRQ_DEV_ID, /* or what the driver gave to request_irq() */
	ROW_OWN,	/* this and the rest are for a driver's own functions */
	ROW_LIMIT = ROW_OWN + 16
};

/* Some bits of a descriptor. The hardware fixes them, so they need no types. */
struct bits {
	const char *name;
	uint8_t offset, size, shift, width; /* a width of 0 is all of them */
	bool big_endian, hex;
};

#define NUMBER(name, offset, size, shift, width)                                                   \
	{                                                                                          \
		name, offset, size, shift, width, false, false                                     \
	}
#define HEX(name, offset, size, shift, width)                                                      \
	{                                                                                          \
		name, offset, size, shift, width, false, true                                      \
	}
#define BE_NUMBER(name, offset, size)                                                              \
	{                                                                                          \
		name, offset, size, 0, 0, true, false                                              \
	}
#define BE_HEX(name, offset, size)                                                                 \
	{                                                                                          \
		name, offset, size, 0, 0, true, true                                               \
	}
#define BIT(name, offset, bit) NUMBER(name, offset, 1, bit, 1)
/* For the lists below, each of which ends with an item of zeros. */
#define LIST(type, ...) ((const struct type[]){ __VA_ARGS__, { 0 } })

enum flag_test {
	FLAG_BIT,    /* the bit that the enumerator `name` numbers */
	FLAG_FIXED,  /* `bit`, for a name that is a macro */
	FLAG_EQUALS, /* the value of the enumerator */
	FLAG_NONZERO,
	FLAG_COUNTER /* shown with its value */
};

enum flag_meaning {
	NOTED,
	RESETTING,
	FAILED
};

struct flag {
	const char *row;
	const char *name; /* with spaces between its spellings; "?" as in a row */
	enum flag_meaning meaning;
	enum flag_test test;
	unsigned bit;
};

#define STATE_BIT(row, name, meaning)                                                              \
	{                                                                                          \
		row, name, meaning, FLAG_BIT, 0                                                    \
	}
#define FIXED_BIT(row, name, bit, meaning)                                                         \
	{                                                                                          \
		row, name, meaning, FLAG_FIXED, bit                                                \
	}
#define STATE_IS(row, name, meaning)                                                               \
	{                                                                                          \
		row, name, meaning, FLAG_EQUALS, 0                                                 \
	}
#define IS_SET(row, name, meaning)                                                                 \
	{                                                                                          \
		row, name, meaning, FLAG_NONZERO, 0                                                \
	}
#define COUNTER(row, name)                                                                         \
	{                                                                                          \
		row, name, NOTED, FLAG_COUNTER, 0                                                  \
	}

struct reading;

/* An array of entries: a ring's descriptors, or its completion queue. */
struct entries {
	uint32_t size, stride;
	uint32_t next; /* the one that the driver looks at next */
	uint64_t base;
	/* For entries that are spread over pages; else NULL. */
	uint64_t (*locate)(const struct reading *reading, uint32_t index);
	const struct bits *fields;
};

struct ring_layout {
	bool tx;
	/* What to call XDP's own transmit rings, which serve none of the stack's queues. */
	const char *for_xdp;
	const char *rows[ROW_LIMIT];
	/* Paths that start where a row ends, for a struct that several rows lead to. */
	struct {
		unsigned row;
		const char *const *paths;
	} members_of;
	/* Where the hardware or the driver fixes them, in place of a row. */
	uint32_t count, size;
	/* The width of indexes that run on past the size; 0 for those that wrap at it. */
	unsigned index_bits;
	uint32_t stride, unreported;
	/* The driver makes the device report those within this long of the last send; or 0. */
	uint64_t reported_within;
	const struct bits *fields;
	/* A descriptor is done if these have `done_value`; or, without one, if they are not 0. */
	struct bits done;
	struct maybe done_value;
	uint64_t not_skb_mask;
	/* The skbs lie by an id, and not in the order of the slots. */
	bool skbs_by_id;
	/* `each_skb` gives those oldest first all the same. */
	bool knows_order;
	/* A packet's skb is in its last slot, which ROW_LAST does not mark. */
	bool skb_in_last_slot;
	/* A size of 0 is then no damage, if that is the device's setting. */
	bool sized_by_tx_queue_len;
	const struct flag *flags;

	/* Whether the device has this ring, if it may not. */
	bool (*exists)(struct reading *reading);
	/* The ring's place, if that is not the number of its queue. It may set `second_place`. */
	uint64_t (*place)(struct reading *reading);
	/* Finds `done`, and whatever else the rows do not give. Without it `done` is unknown. */
	void (*read)(struct reading *reading);
	/* In place of ROW_SKB. */
	void (*each_skb)(const struct reading *reading, skb_sink *sink, void *context);
};

/* One device while it is read, or one of its rings, which keeps this for showing its slots. */
struct reading {
	struct snapshot *snapshot;
	struct target *target;
	struct net_device *device;
	const struct ring_layout *layout;
	struct object private, base, cq;
	uint64_t place, second_place;
	struct ring ring;
	struct entries descriptors, completions;
	uint32_t completions_ready;
	struct bits phase;
	bool expected_phase;
	/* The first row that the types lack, and whether a value was unreadable or impossible. */
	const char *missing;
	bool damaged;
};

/*
 * In a pattern, "*" is any text, "@" one word or number, "#" the number of the transmit queue, and
 * "$" the end of the record. The first row that matches counts.
 */
struct log_row {
	const char *pattern;
	enum log_kind kind;
};

struct driver {
	const char *names; /* as the kernel has them for its devices, with spaces between */
	const struct log_row *log;
	const char *reset_functions;
	unsigned traits;

	/* The rest is for a driver whose memory is read. */
	const char *module, *type, *marker;
	/* Its ndo_start_xmit functions. A device with another, as a representor has, is not read.
	 */
	const char *xmit;
	/* A newer struct that the private area may be instead, and its path to `type`. */
	const char *outer_type, *outer_path;
	/* The private area then holds only a pointer to that struct. */
	bool points_to_outer;
	/*
	 * Rows. `netdev` points back to the net_device, or is an array of which one element does.
	 * Commas in a counter's join the terms.
	 */
	const char *netdev, *pause_frames, *rx_missed;
	/* A row, or several for the numbers in a format. */
	const char *firmware, *firmware_format;
	const struct flag *flags;
	const struct ring_layout *layouts[5];
	/* The rows of `read_more`, which finds what else the driver knows of the whole device. */
	const char *const *more_rows;
	void (*read_more)(const struct reading *reading);
	/* Of each virtual function. `read_more` finds those, and the first of its rows is one. */
	const struct flag *vf_flags;
	/* False for a device that is known to have no rings. */
	bool (*has_rings)(const struct net_device *device);
	/* In place of finding the private area and going through `layouts`. */
	void (*read)(struct reading *reading);
};

#define DRIVER(name)                                                                               \
	static const struct driver *const listed_##name                                            \
		__attribute__((used, section("driver_table"))) = &(name)

/* The linker gathers what DRIVER() lists. */
extern const struct driver *const __start_driver_table[] __attribute__((visibility("hidden")));
extern const struct driver *const __stop_driver_table[] __attribute__((visibility("hidden")));

static inline const struct driver *driver_at(size_t index)
{
	return index < (size_t)(__stop_driver_table - __start_driver_table)
		       ? __start_driver_table[index]
		       : NULL;
}
