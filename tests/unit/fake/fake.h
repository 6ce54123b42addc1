// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A kernel built in memory, behind the same seam as crash. Its types are described here on their
 * own, from the kernel's sources, and share nothing with the extension's layout table.
 */
#pragma once

#include <stdio.h>

#include "cli/command.h"

/* What tells one kernel's layout from another's. */
enum fake_feature {
	HAS_FILE_FILTER = 1 << 0,
	HAS_START_XMIT = 1 << 1,
	HAS_TRACEPOINT_UNION = 1 << 2,
	HAS_SAVEDCMD = 1 << 3,
	HAS_TRACE_EVENT_NAMES = 1 << 4,
	HAS_LONG_PAGE_COUNT = 1 << 5,
	HAS_POLL_WORK = 1 << 6,
	HAS_FILE_WAS_ENABLED = 1 << 7,
	HAS_XMIT_TIMEOUT = 1 << 8,
	HAS_ARRAY_BUFFER = 1 << 9,
	HAS_DROP_REASON = 1 << 10,
	HAS_CUSTOM_EVENTS = 1 << 11,
	HAS_INLINE_COMMS = 1 << 12,
	HAS_CONSUME_LOCATION = 1 << 13,
	HAS_RX_SK = 1 << 14,
	HAS_SUBBUFFERS = 1 << 15,
	HAS_SIGNED_BIT = 1 << 16,
	HAS_BOOT_BUFFERS = 1 << 17,
	HAS_LAST_BOOT_FLAG = 1 << 18,
	HAS_SNAPSHOT_BUFFER = 1 << 19,
	HAS_LAZY_PREEMPT = 1 << 20,
	HAS_FIRST_PATCH_SET = 1 << 21,
	HAS_TRACEPOINT_FLAG = 1 << 22,
	HAS_WRAPPED_CALL_DATA = 1 << 23,
};

struct fake_generation {
	const char *name;
	unsigned features;
};

/* Ends with a NULL name. */
extern const struct fake_generation fake_generations[];

/* A zero means the default: "6.1", 8-byte words, 4 KiB pages, 2 CPUs, 16 pages a CPU. */
struct fake_machine {
	const char *generation;
	const char *name; /* as `uname -m` has it; "x86_64" by default */
	size_t word_size, page_size;
	bool big_endian;
	uint32_t cpus;
	size_t ring_pages;
};

struct fake_symbol {
	const char *name;
	uint64_t value;
	size_t size; /* 0 for an enumerator */
	const char *prototype;
};

struct fake_page {
	uint64_t node, data; /* its struct buffer_page, and the sub-buffer */
	uint32_t written, events, read;
};

struct fake_cpu {
	uint64_t address;
	struct fake_page *circle, reader;
	size_t head, stale_head, tail; /* tail is FAKE_ON_READER after a reader took that page */
	uint64_t time, entries, overrun, last_overrun, read, dropped, touched;
};

#define FAKE_ON_READER SIZE_MAX

struct fake_ring {
	uint64_t address;
	size_t pages, subbuffer_size;
	bool overwrite, changed;
	struct fake_cpu *cpus;
};

struct fake_instance {
	uint64_t address;
	struct fake_ring *ring;
	/* In the order of the formats; 0 or false until an event is first switched. */
	VEC(uint64_t) files;
	VEC(bool) enabled;
};

struct fake_field {
	const char *name;
	size_t offset, size;
	bool dynamic;
};

struct fake_format {
	const char *name, *positional;
	uint16_t id;
	uint64_t call;
	size_t size;
	VEC(struct fake_field) fields;
};

struct fake_record {
	struct fake *kernel;
	const struct fake_format *format;
	size_t size;
	unsigned char bytes[512];
};

struct fake {
	struct fake_machine machine;
	unsigned features;
	struct scope scope;
	unsigned char *memory;
	uint64_t base, used;
	struct map excluded;
	VEC(struct fake_type *) types;
	VEC(struct fake_symbol) symbols;
	VEC(struct fake_format *) formats;
	VEC(struct fake_ring *) rings;
	VEC(struct task_entry) tasks;
	uint32_t device_count, saved_comms;
	uint8_t *context_flags; /* by CPU */
	/* The top instance, and the one that fake_emit() and the switches act on. */
	struct fake_instance *top, *instance;

	bool live, claims_all_types;
	/* Changes a live kernel while the extension pauses. */
	void (*meanwhile)(unsigned milliseconds);
	/* The command is cancelled at this poll, counting from 1; 0 for never. */
	uint64_t cancel_at;
	/* Of the latest command. */
	uint64_t polls, reads, symbols_missed;
	enum status status;
	char *output;
};

/* With every network event enabled in the top instance, and lo as the only device. */
struct fake *fake_boot(struct fake_machine machine);
void fake_free(struct fake *kernel);

/* Runs a command, split at spaces. The text lasts until the next one. */
const char *fake_run(struct fake *kernel, const char *command);
enum status fake_run_to(struct fake *kernel, const char *command, out_sink *sink, void *context);
/* Gives a function its type, in gdb's words, and defines it if need be. */
void fake_prototype(struct fake *kernel, const char *function, const char *prototype);
/* The backend's part of a target. */
struct target fake_target(struct fake *kernel);

/* memory.c */
uint64_t fake_alloc(struct fake *kernel, size_t size, size_t alignment);
unsigned char *fake_bytes(struct fake *kernel, uint64_t address);
void fake_store(const struct fake *kernel, unsigned char *bytes, size_t size, uint64_t value);
void fake_put(struct fake *kernel, uint64_t address, size_t size, uint64_t value);
uint64_t fake_get(struct fake *kernel, uint64_t address, size_t size);
uint64_t fake_string(struct fake *kernel, const char *text);
void fake_exclude(struct fake *kernel, uint64_t address);
uint64_t fake_list_init(struct fake *kernel, uint64_t head);
void fake_list_add(struct fake *kernel, uint64_t after, uint64_t node);
void fake_list_append(struct fake *kernel, uint64_t head, uint64_t node);
uint64_t fake_define(struct fake *kernel, const char *symbol, size_t size);
void fake_enumerator(struct fake *kernel, const char *name, uint64_t value);
/* Of a symbol or an enumerator; 0 if there is none. */
uint64_t fake_lookup(struct fake *kernel, const char *name);
void fake_undefine(struct fake *kernel, const char *name);

/*
 * types.c. `members` is "name:size ...", where a size is bytes, w, list or a struct. A * before it
 * makes a pointer to that, and [count] after it an array of the whole. "a|b:size" is a union.
 */
void fake_members(struct fake *kernel, const char *type, const char *members);
/* The name that the debug info gives a type, or a "type.member"; the fake keeps its own. */
void fake_rename(struct fake *kernel, const char *path, const char *name);
size_t fake_sizeof(struct fake *kernel, const char *type);
uint64_t fake_new(struct fake *kernel, const char *type);
uint64_t fake_at(struct fake *kernel, uint64_t base, const char *path);
void fake_set(struct fake *kernel, uint64_t base, const char *path, uint64_t value);
uint64_t fake_value(struct fake *kernel, uint64_t base, const char *path);

/*
 * events.c. `fields` is "type name:size, ...", with a minus before the size of a signed one.
 * `positional` lists the fields that a line of fake_emit() gives without their names.
 */
struct fake_format *fake_event(struct fake *kernel, const char *system, const char *name,
			       const char *fields, const char *positional);
/* NULL if this kernel has no such event. */
struct fake_format *fake_format(struct fake *kernel, const char *name);
uint64_t fake_reason(struct fake *kernel, const char *name);
/* Adds the recorder's tx_header and rx_header, enabled. */
void fake_address_probes(struct fake *kernel);

/* tracing.c */
struct fake_instance *fake_instance(struct fake *kernel, const char *name, unsigned order);
void fake_enable(struct fake *kernel, const char *event, bool on);
void fake_enable_network(struct fake *kernel);
/* As if it had never been on. */
void fake_never_enable(struct fake *kernel, const char *event);
void fake_filter(struct fake *kernel, const char *event, const char *filter);
/* disable_event:TARGET:1 on net_dev_xmit_timeout, or traceoff:1 if there is no target. */
void fake_timeout_trigger(struct fake *kernel, const char *target, const char *condition,
			  bool spent);
void fake_clock(struct fake *kernel, const char *name);
void fake_snapshot(struct fake *kernel);
/* A task whose name the tracer saved, or one that is only in the task table. */
void fake_task(struct fake *kernel, int32_t pid, const char *comm, bool saved);

/* ring.c */
struct fake_ring *fake_ring(struct fake *kernel, unsigned order);
/* `type` is 0 for an event, or one of the ring's own record types. */
void fake_ring_write(struct fake *kernel, uint32_t cpu, uint64_t time, unsigned type,
		     const void *payload, size_t size);
/* Empties every CPU's part, as writing to the file `trace` does. */
void fake_clear(struct fake *kernel);
/* Takes events away, as trace_pipe does. */
void fake_consume(struct fake *kernel, uint32_t cpu, size_t count);
/* Brings memory up to date. Commands do that themselves; call it before damaging a ring. */
void fake_sync(struct fake *kernel);

/* record.c. A field that this kernel's event lacks is ignored. */
void fake_record_begin(struct fake *kernel, struct fake_record *record, const char *event);
void fake_record_set(struct fake_record *record, const char *field, uint64_t value);
void fake_record_text(struct fake_record *record, const char *field, const char *text);
unsigned char *fake_record_field(struct fake_record *record, const char *field);
/* Writes nothing if the event is off. The record can be changed and written again. */
void fake_record_write(struct fake_record *record, uint32_t cpu, uint64_t time);

/*
 * Lines of "TIME CPU EVENT VALUE... FIELD=VALUE...", such as "100 0 net_dev_queue 0xa eth0 60".
 * A time with a point is in seconds. A value may be a drop reason, or @function+offset. `pid` is
 * common_pid, and common_flags follows the CPU's irq and softirq events, on or off.
 */
void fake_emit(struct fake *kernel, const char *format, ...) PRINTF_LIKE(2);

/* devices.c. Up, with carrier, and with an empty qdisc on each queue. */
uint64_t fake_device(struct fake *kernel, const char *name, uint32_t queues);
uint64_t fake_device_in(struct fake *kernel, uint64_t net, const char *name, uint32_t queues);
/* With noqueue. `net` may be 0 for the host's, and `kind` is as `ip link add` has it. */
uint64_t fake_virtual_device(struct fake *kernel, uint64_t net, const char *name, const char *kind);
#define FAKE_HOST_NETNS 4026531840U
/* A struct net with its lo. */
uint64_t fake_namespace(struct fake *kernel, uint32_t inode);
/* Returns the end that is in `net`. */
uint64_t fake_veth(struct fake *kernel, uint64_t net, const char *name, const char *host_name);
void fake_stack(struct fake *kernel, uint64_t upper, uint64_t lower);
uint64_t fake_napi(struct fake *kernel, uint64_t device);
