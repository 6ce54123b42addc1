// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define MAX_LISTED 1000000
/* No kernel has nearly so many. */
#define STATE_BITS 24
/* A millisecond apart, which makes them last longer than any healthy poll. */
#define LIVE_REREADS 50

enum {
	SCHED,
	MISSED,
	DISABLE,
	NPSVC,
	IN_BUSY_POLL,
	THREADED,
	SCHED_THREADED,
	STATE_COUNT
};

static const char *const state_names[STATE_COUNT] = {
	"SCHED", "MISSED", "DISABLE", "NPSVC", "IN_BUSY_POLL", "THREADED", "SCHED_THREADED",
};

struct napi_reader {
	struct snapshot *snapshot;
	uint64_t masks[STATE_COUNT]; /* 0 for a state that this kernel lacks */
	struct map listed_on;
};

static void read_state(struct napi_reader *reader, struct napi *napi)
{
	struct target *target = reader->snapshot->target;
	bool has[STATE_COUNT];

	napi->state =
		reader->masks[SCHED] ? field_read(target, napi->address, NAPI_STATE) : UNKNOWN;
	if (napi->state.value >> STATE_BITS)
		napi->state = UNKNOWN;
	for (size_t i = 0; i < STATE_COUNT; i++) {
		has[i] = napi->state.value & reader->masks[i];
		if (has[i] && napi->state_names)
			napi->state_names = scope_printf(target->scope, "%s|%s", napi->state_names,
							 state_names[i]);
		else if (has[i])
			napi->state_names = state_names[i];
	}
	if (!napi->state_names)
		napi->state_names = napi->state.known ? "idle" : "unknown";
	napi->being_disabled = has[DISABLE];
	napi->disabled = has[SCHED] && has[NPSVC] && !has[DISABLE];
	napi->scheduled = has[SCHED] && !napi->disabled;
	napi->busy_polled = has[IN_BUSY_POLL];
	napi->threaded = has[THREADED];
	napi->thread_woken = has[SCHED_THREADED];
}

static void read_napi(struct napi_reader *reader, struct napi *napi)
{
	struct target *target = reader->snapshot->target;
	uint64_t poll = field_pointer(target, napi->address, NAPI_POLL);
	const struct cpu_state *cpu = map_get(&reader->listed_on, napi->address);
	int32_t irq = (int32_t)field_read(target, napi->address, NAPI_IRQ).value;

	read_state(reader, napi);
	if (poll) {
		const struct symbol *symbol = target_symbolize(target, poll);

		napi->poll = symbol->name ? symbol->name : symbol->text;
	}
	/* Every NAPI has a poll function, so this is a page of zeros. */
	if (!poll && field_exists(target, NAPI_POLL))
		napi->state = UNKNOWN;
	napi->weight = field_read(target, napi->address, NAPI_WEIGHT);
	napi->linked = list_is_linked(target, field_address(target, napi->address, NAPI_POLL_LINK));
	napi->listed_on_cpu = cpu ? (int32_t)cpu->cpu : NO_INDEX;
	napi->irq = irq > 0 ? irq : NO_INDEX;
	napi->thread =
		task_read(reader->snapshot, field_pointer(target, napi->address, NAPI_THREAD));
}

static void read_device_napis(struct napi_reader *reader, struct net_device *device)
{
	struct target *target = reader->snapshot->target;
	struct addresses found = { 0 };

	device->damaged |= !list_collect(target, field_address(target, device->address, DEV_NAPIS),
					 NAPI_LINK, MAX_PER_DEVICE, &found);
	vec_each(address, &found) {
		struct napi *napi = vec_push(target->scope, &device->napis);

		napi->address = *address;
		read_napi(reader, napi);
		/* On a live system the CPUs were read at another moment, and cannot vouch for it.
		 */
		for (unsigned i = 0; target->live && i < LIVE_REREADS && napi_is_on_no_list(napi);
		     i++) {
			target_pause(target, 1);
			*napi = (struct napi){ .address = *address };
			read_napi(reader, napi);
		}
		device->damaged |= !napi->state.known || !napi->linked.known;
	}
	scope_free(target->scope, found.items);
}

bool napi_is_on_no_list(const struct napi *napi)
{
	return napi->scheduled && known_zero(napi->linked) && !napi->busy_polled &&
	       !(napi->threaded && (napi->thread_woken || napi->thread.state != 'S'));
}

/* busy_poll_stop() clears IN_BUSY_POLL before its last poll, and that NAPI looks abandoned. */
static void find_busy_pollers(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	bool is_needed = false;

	vec_each(device, &snapshot->devices->all)
		vec_each(napi, &device->napis)
			is_needed |= device->up.value && napi_is_on_no_list(napi);
	vec_each(cpu, &snapshot->cpus) {
		if (!is_needed || !cpu->current.pid || target_cancelled(target))
			continue;

		struct addresses words = task_whole_stack(target, &cpu->current);
		struct lines functions = task_stack_functions(target, &words);

		cpu->busy_polls = functions_include(
			&functions, "napi_busy_loop __napi_busy_loop busy_poll_stop sk_busy_loop");
		scope_free(target->scope, words.items);
	}
}

void napis_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct napi_reader reader = { .snapshot = snapshot };

	for (size_t i = 0; i < STATE_COUNT; i++) {
		struct maybe bit = target_enumerator(
			target, scope_printf(target->scope, "NAPI_STATE_%s", state_names[i]));

		reader.masks[i] = bit.known && bit.value < 64 ? UINT64_C(1) << bit.value : 0;
	}
	/* This state came just after netif_napi_add() began to set NPSVC. */
	snapshot->marks_unused_napis = target_enumerator(target, "NAPI_STATE_LISTED").known;
	vec_each(cpu, &snapshot->cpus) {
		struct addresses listed = { 0 };

		list_collect(target, field_address(target, cpu->softnet, SOFTNET_POLL_LIST),
			     NAPI_POLL_LINK, MAX_LISTED, &listed);
		vec_each(napi, &listed)
			map_put(target->scope, &reader.listed_on, *napi, cpu);
	}
	vec_each(device, &snapshot->devices->all)
		if (!target_cancelled(target))
			read_device_napis(&reader, device);
	find_busy_pollers(snapshot);
}
