// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/rings.h"

#include "analysis/privacy.h"
#include "drivers/drivers.h"
#include "diagnose/describe.h"
#include "report/hang.h"
#include "report/views.h"

#define SLOTS_BEFORE 2
#define SLOTS_AFTER 9
#define MAX_FLAGS_SHOWN 16
/* With more rings than this, those at rest get no descriptors in the text. */
#define MAX_SHOWN_AT_REST 8

bool ring_is_wanted(const struct request *request, const struct ring *ring)
{
	return filter_number(request->settings.filter.queue, ring->queue);
}

bool ring_is_troubled(const struct net_device *device, const struct ring *ring)
{
	unsigned traits = device->hardware.traits;

	if (ring->queue == NO_INDEX)
		return false;
	if (ring->tx)
		return ring->outstanding.value > (traits & LAZY_TX_CLEAN ? ring->done.value : 0);
	return ring->done.value ||
	       (known_zero(ring->outstanding) && !(traits & SOFTWARE_RINGS) && device->up.value);
}

void hardware_describe(struct writer writer, const struct net_device *device)
{
	const struct hardware *hardware = &device->hardware;
	bool has_line = hardware->pause_frames.known || hardware->firmware;

	print_number(writer, "pause_frames", only_if(has_line, "  pause frames received {}"),
		     hardware->pause_frames);
	print_string(writer, "firmware", only_if(hardware->firmware, ", firmware {}"),
		     hardware->firmware);
	print_text(writer, "%s", has_line ? "\n" : "");
	print_list(writer, "driver_flags", only_if(hardware->flags.count, "  driver flags: {}\n"),
		   &hardware->flags, MAX_FLAGS_SHOWN);
	print_string(writer, "rings_problem",
		     only_if(hardware->rings_problem, "  ring indexes unknown: {}\n"),
		     hardware->rings_problem);
}

const char *ring_summary(struct scope *scope, const struct ring *ring)
{
	if (ring->tx || ring->queue == NO_INDEX)
		return scope_printf(scope, "%s outstanding, %s %s",
				    format_number(ring->outstanding).text,
				    format_number(ring->done).text, format_done(ring));
	if (!ring->outstanding.known)
		return scope_printf(scope, "%s received and not polled",
				    format_number(ring->done).text);
	return scope_printf(scope, "%s posted, %s received and not polled",
			    format_number(ring->outstanding).text, format_number(ring->done).text);
}

static void print_address_if(struct writer writer, const char *key, const char *pattern,
			     uint64_t address)
{
	if (address)
		print_address(writer, key, pattern, address);
	else
		print_string(writer, key, NULL, NULL);
}

void ring_describe(struct writer writer, const struct ring *ring)
{
	/* A driver that counts its free descriptors has the indexes under these names too. */
	bool counts_free = ring->free.known;
	struct maybe unused =
		ring->outstanding.known ? known(ring->size - ring->outstanding.value) : UNKNOWN;

	print_string(writer, "name", "  ring {}", ring->name);
	print_string(writer, "direction", NULL, ring->tx ? "tx" : "rx");
	print_index(writer, "queue", NULL, ring->queue);
	print_string(writer, "type", "  {}", ring->type);
	print_address(writer, "address", " {}", ring->address);
	print_number(writer, "free", only_if(counts_free, "  {}"),
		     counts_free ? ring->free : unused);
	print_number(writer, "size", counts_free ? " of {} free" : "  size {}", known(ring->size));
	print_number(writer, "avail", only_if(counts_free, "; avail {}"), ring->producer);
	print_number(writer, "used", only_if(counts_free, ", used {}"), ring->device_index);
	print_number(writer, "reaped", only_if(counts_free, ", cleaned {}"), ring->consumer);
	print_number(writer, "producer",
		     only_if(!counts_free && ring->producer.known, ", producer {}"),
		     ring->producer);
	print_number(writer, "consumer",
		     only_if(!counts_free && ring->consumer.known, ", consumer {}"),
		     ring->consumer);
	print_number(writer, "outstanding", NULL, ring->outstanding);
	print_number(writer, "done", NULL, ring->done);
	print_text(writer, "\n    %s", ring_summary(writer.out->scope, ring));
	print_duration(writer, "oldest_age_ns",
		       only_if(ring->oldest_age != NO_TIME, ", oldest {} ago"), ring->oldest_age);
	print_index(writer, "irq", "; irq {}", ring->irq);
	print_address_if(writer, "napi", "; napi {}", ring->napi);
	print_text(writer, "\n");
}

static const char *state_name(const struct ring_slot *slot)
{
	static const char *const names[] = {
		[SLOT_FREE] = "free", [SLOT_DONE] = "done", [SLOT_PENDING] = "pending"
	};

	return names[slot->state];
}

static void print_slots(struct writer writer, const char *key, const struct ring_slots *slots)
{
	if (slots->count)
		print_text(writer, "    %s\n", key);
	open_array(writer, key);
	vec_each(slot, slots) {
		open_object(writer, NULL);
		print_text(writer, "    %c%c", slot->is_consumer ? 'C' : ' ',
			   slot->is_producer ? 'P' : ' ');
		print_index(writer, "index", "{5}", slot->index);
		print_address_if(writer, "address", "  {}", slot->address);
		print_string(writer, "state", "  {-7}", state_name(slot));
		print_string(writer, "fields", "  {}", slot->fields);
		/* Where no field is known, the first bytes are better than nothing. */
		print_string(writer, "bytes", NULL, slot->bytes);
		if (slot->bytes && !*slot->fields)
			print_text(writer, "%.32s", slot->bytes);
		print_address_if(writer, "skb", "  skb {}", slot->skb);
		print_duration(writer, "age_ns",
			       only_if(slot->skb && slot->age != NO_TIME, "  {} ago"),
			       slot->skb ? slot->age : NO_TIME);
		print_text(writer, "\n");
		close_object(writer);
	}
	close_array(writer);
}

static void withhold_packets(struct scope *scope, const struct ring *ring, struct ring_slots *slots)
{
	vec_each(slot, slots) {
		size_t size = slot->bytes ? strlen(slot->bytes) / 2 : 0;
		size_t shown = privacy_descriptor_limit(ring, size, slot->is_consumer);

		if (shown < size)
			slot->bytes = scope_printf(scope, "%.*s", (int)(2 * shown), slot->bytes);
	}
}

static void print_ring(struct request *request, const struct net_device *device,
		       const struct ring *ring, bool with_slots, const char *after_hang)
{
	struct writer writer = request_writer(request);

	open_object(writer, NULL);
	print_string(writer, "dev", NULL, device->name);
	print_number(writer, "netns", NULL, device->namespace);
	print_string(writer, "after_hang", NULL, after_hang);
	ring_describe(writer, ring);
	if (with_slots) {
		const char *command = only_if(!request->out->is_for_ticket, "    in crash: {}\n");
		uint32_t before = request->settings.all ? 0 : SLOTS_BEFORE;
		uint32_t after = request->settings.all ? ring->size : SLOTS_AFTER;
		struct ring_slots descriptors = ring_descriptors(ring, before, after);
		struct ring_slots completions = ring_completions(ring, before, after);

		withhold_packets(request->scope, ring, &descriptors);
		print_string(writer, "before_check", only_if(ring->before_check, command),
			     ring->before_check);
		print_string(writer, "check", command, ring->check);
		print_slots(writer, "descriptors", &descriptors);
		print_slots(writer, "completions", &completions);
	}
	close_object(writer);
}

/* Why a device that one might expect rings of shows none; NULL if it does, or none are expected. */
static const char *why_no_rings(const struct request *request, const struct net_device *device)
{
	if (device->hardware.rings_problem || device->hardware.rings.count)
		return device->hardware.rings_problem;
	if (!device->bus_address && !filter_has_devices(&request->settings.filter))
		return NULL;
	if (known_zero(device->up))
		return "it is down";
	return device->bus_address ? "there is no reader for the rings of this device"
				   : "it has no rings";
}

static size_t count_wanted(const struct request *request, const struct devices *devices)
{
	size_t count = 0;

	vec_each(device, &devices->all)
		vec_each(ring, &device->hardware.rings)
			count += filter_wants(&request->settings.filter, device) &&
				 ring_is_wanted(request, ring);
	return count;
}

static size_t print_unread(struct request *request, const struct devices *devices)
{
	struct writer writer = request_writer(request);
	size_t count = 0;

	open_array(writer, "rings_not_read");
	vec_each(device, &devices->all) {
		const char *reason = why_no_rings(request, device);

		if (!reason || !filter_wants(&request->settings.filter, device))
			continue;
		print_text(writer, "%s", count++ ? "" : "\nnot read:\n");
		open_object(writer, NULL);
		print_string(writer, "dev", "  {}", device->name);
		print_number(writer, "netns", only_if(device->name_is_shared, " in netns {}"),
			     device->namespace);
		print_string(writer, "driver", " ({})", device->driver);
		print_string(writer, "reason", ": {}\n", reason);
		close_object(writer);
	}
	close_array(writer);
	return count;
}

static void print_xsk_ring(struct writer writer, const char *key, struct xsk_ring ring)
{
	open_object(writer, key);
	print_number(writer, "size", NULL, known(ring.size));
	print_number(writer, "used", NULL, known(ring.used));
	close_object(writer);
}

static size_t print_xdp_sockets(struct request *request)
{
	const struct filter *filter = &request->settings.filter;
	struct writer writer = request_writer(request);
	size_t count = 0;

	xdp_sockets_read(request->snapshot);
	open_array(writer, "xdp_sockets");
	vec_each(socket, &request->snapshot->xdp_sockets.all) {
		const struct process *process =
			socket->holders.count ? socket->holders.items->process : NULL;

		if (!filter_wants(filter, socket->device) ||
		    !filter_number(filter->queue, socket->queue))
			continue;
		print_text(writer, "%s", count++ ? "" : "\nAF_XDP sockets:\n");
		open_object(writer, NULL);
		print_string(writer, "dev", "  {}", socket->device->name);
		print_number(writer, "netns",
			     only_if(socket->device->name_is_shared, " in netns {}"),
			     socket->device->namespace);
		print_index(writer, "queue", " queue {}", socket->queue);
		print_address(writer, "address", "  xdp_sock {}", socket->address);
		print_string(writer, "mode", "  {}", socket->zero_copy ? "zero-copy" : "copy");
		print_index(writer, "pid", only_if(process, "  pid {}"),
			    process ? process->pid : NO_INDEX);
		print_text(writer, "\n    %s\n", format_xdp_socket(request->scope, socket));
		print_xsk_ring(writer, "rx", socket->rx);
		print_xsk_ring(writer, "fill", socket->fill);
		print_xsk_ring(writer, "tx", socket->tx);
		print_xsk_ring(writer, "completion", socket->completion);
		print_number(writer, "dropped", NULL, known(socket->dropped));
		close_object(writer);
	}
	close_array(writer);
	return count;
}

void view_rings(struct request *request)
{
	const struct snapshot *snapshot = request_snapshot(request);
	struct writer writer = request_writer(request);
	size_t wanted = count_wanted(request, snapshot->devices);
	bool folds = wanted > MAX_SHOWN_AT_REST && !request->json && !request->settings.all &&
		     !request->out->is_for_ticket;

	print_text(writer, "rings %s; C marks the consumer and P the producer\n",
		   dump_when(&request_snapshot(request)->dump));
	if (snapshot->dump.kind == DUMP_KDUMP)
		print_text(writer,
			   "devices ran on after the panic, so `done` may be later than it\n");
	if (folds)
		print_text(
			writer,
			"rings at rest are shown without descriptors; dev= and queue= pick one\n");
	open_array(writer, "rings");
	vec_each(device, &snapshot->devices->all) {
		const char *after_hang = NULL;
		bool is_named = false;

		vec_each(ring, &device->hardware.rings) {
			if (!filter_wants(&request->settings.filter, device) ||
			    !ring_is_wanted(request, ring) || target_cancelled(request->target))
				continue;
			if (!is_named)
				after_hang = format_after_hang(request, device, "its rings");
			if (!is_named && !request->json) {
				print_text(writer, "\n%s  net_device 0x%" PRIx64 "  driver %s\n",
					   device->name, device->address, device->driver);
				print_string(writer, NULL, only_if(after_hang, "  {}\n"),
					     after_hang);
				hardware_describe(writer, device);
			}
			is_named = true;
			print_ring(request, device, ring, !folds || ring_is_troubled(device, ring),
				   after_hang);
		}
	}
	close_array(writer);
	wanted += print_xdp_sockets(request);
	if (!print_unread(request, snapshot->devices) && !wanted)
		print_text(writer, "no device here has such a ring\n");
}
