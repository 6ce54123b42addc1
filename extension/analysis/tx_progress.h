// SPDX-License-Identifier: GPL-2.0-or-later
/* How far each device got, which tells a stuck packet from one whose end was merely not seen. */
#pragma once

#include "analysis/tx_packet.h"
#include "netdev/snapshot.h"

struct device_progress {
	bool was_looked_up, single_queue, name_is_shared;
	uint64_t last_timeout;
	/* The queue time of the newest packet that reached the driver. */
	uint64_t newest_sent;
	/*
	 * When the newest packet that was freed had reached the driver: of those whose queue is not
	 * known, on queue 0, which most devices have alone, and by queue for the rest.
	 */
	uint64_t newest_freed_anywhere, newest_freed_first;
	VEC(uint64_t) newest_freed;
	/* What is left of the bytes held at the dump, for progress_confirms_held(). */
	struct maybe bytes_unclaimed;
};

struct tx_progress {
	struct trace *trace;
	const struct devices *devices;
	VEC(struct device_progress) by_name;
	/* Events are switched on one at a time, so the first packets may lack their later ones. */
	uint64_t first_xmit, first_free;
	uint64_t last_place;
	bool last_place_defers, warned_of_deferral;
};

struct device_progress *progress_add_device(struct tx_progress *progress, uint32_t name);

/* Valid until another device is asked for. */
static inline struct device_progress *progress_of(struct tx_progress *progress, uint32_t name)
{
	if (name < progress->by_name.count && progress->by_name.items[name].was_looked_up)
		return &progress->by_name.items[name];
	return progress_add_device(progress, name);
}

/* Takes note of a packet that ended, and fills in what its device tells about it. */
void progress_note(struct tx_progress *progress, struct tx_packet *packet);

/* The outcome of a packet that was still in flight at the end of the trace. */
enum tx_outcome progress_judge(struct tx_progress *progress, const struct tx_packet *packet);

/*
 * Where frees are deferred, a packet with none may be done, so the device's state must vouch for
 * it. Ask about the newest first.
 */
bool progress_confirms_held(struct tx_progress *progress, const struct tx_packet *packet);

/* Whether a free comes from a CPU's list of deferred ones. */
bool progress_is_deferred(struct tx_progress *progress, const struct event *event);
