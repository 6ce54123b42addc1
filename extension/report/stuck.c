// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/stuck.h"

#include <stdio.h>

#include "analysis/privacy.h"
#include "analysis/tx.h"
#include "events/header_text.h"
#include "diagnose/describe.h"
#include "report/diagnosis.h"
#include "report/hang.h"
#include "report/rings.h"
#include "report/units.h"
#include "report/views.h"

#define MAX_PLACES_SHOWN 20
#define MAX_STREAMS_SHOWN 8
#define MAX_IN_FULL 8
#define PAYLOAD_SHOWN 64

static void add_socket(struct request *request, const struct finding *finding,
		       struct waiting *waiting, struct map *seen)
{
	vec_each(socket, &finding->sockets)
		if (map_mark(request->scope, seen, (*socket)->address))
			*vec_push(request->scope, &waiting->sockets) = (*socket)->address;
}

static void find_named_sockets(struct request *request, struct waiting *waiting)
{
	struct map seen = { 0 };
	bool any_is_full = false;

	/* A diagnosis reads the whole trace, and names only sockets that are full. */
	sockets_read(waiting->snapshot);
	vec_each(socket, &waiting->snapshot->inet.all)
		any_is_full |= socket->is_full;
	if (!any_is_full)
		return;
	vec_each(finding, &request_diagnosis(request)->findings) {
		add_socket(request, *finding, waiting, &seen);
		vec_each(consequence, &(*finding)->consequences)
			add_socket(request, *consequence, waiting, &seen);
	}
}

const struct waiting *request_waiting(struct request *request)
{
	if (request->waiting)
		return request->waiting;

	struct waiting *waiting = scope_new(request->scope, struct waiting);
	const struct choice *choice = request_choice(request);

	waiting->snapshot = request_snapshot(request);
	waiting->filter = &request->settings.filter;
	find_named_sockets(request, waiting);
	if (choice->trace && !choice->problem) {
		waiting->traced.trace = choice->trace;
		trace_plan_passes(choice->trace, 1);
		tx_each(choice->trace, request_devices(request), traced_skbs_add, &waiting->traced);
	}
	waiting_collect(waiting);
	waiting_date_by_trace(waiting);
	vec_each(gap, &waiting->gaps)
		warn(request->target->warnings, "%s", *gap);
	request->waiting = waiting;
	return waiting;
}

struct lines stuck_after_hang(struct request *request)
{
	struct lines notes = { 0 };
	struct map seen = { 0 };

	vec_each(place, &request_waiting(request)->places) {
		const struct net_device *device = (*place)->device;
		const char *note =
			device && map_mark(request->scope, &seen, device->address)
				? format_after_hang(request, device, "its waiting packets")
				: NULL;

		if (note)
			*vec_push(request->scope, &notes) = note;
	}
	return notes;
}

const char *format_place(struct scope *scope, const struct place *place)
{
	const struct net_device *device = place->device;
	bool of_a_queue = place->where == IN_QDISC && place->queue != NO_INDEX;

	return scope_printf(scope, "%s%s%s%s %s", device ? format_device(scope, device) : "",
			    of_a_queue ? scope_printf(scope, " txq %d", place->queue) : "",
			    device ? " " : "", where_name(place->where), place->name);
}

static int most_first(const void *a, const void *b)
{
	const struct stream_sum *first = a, *second = b;

	return first->count != second->count ? compare_u64(second->count, first->count)
					     : compare_u64(first->stream, second->stream);
}

static void put_age(struct out *out, const char *label, uint64_t age)
{
	if (age != NO_TIME)
		out_printf(out, "%s%s", label, format_duration(age).text);
}

static void put_stream(struct out *out, const struct stream_key *stream)
{
	out_printf(out, "  %s", format_stream(stream).text);
	if (stream->device && !stream->place->device)
		out_printf(out, "  from %s", stream->device->name);
	if (stream->owner)
		out_printf(out, "  %s", format_owner(stream->owner).text);
}

struct stream_sums stuck_sums(struct scope *scope, const struct waiting *waiting,
			      const struct place *place)
{
	const struct waiting_packet *packets = waiting->packets.items + place->first;
	struct stream_sums sums = { 0 };

	/* The streams of one place are numbered in a row. */
	for (size_t i = 0; i < place->count; i++) {
		struct stream_sum *sum =
			vec_reach(scope, &sums, packets[i].stream - packets[0].stream);

		sum->stream = packets[i].stream;
		sum->oldest = known_max(sum->count++ ? sum->oldest : NO_TIME, packets[i].age);
		sum->bytes += packets[i].len;
	}
	vec_sort(&sums, most_first);
	return sums;
}

static void put_sums(struct out *out, const struct waiting *waiting, const struct place *place)
{
	struct stream_sums sums = stuck_sums(out->scope, waiting, place);
	uint64_t rest = 0;

	vec_each(sum, &sums) {
		if (sum - sums.items >= MAX_STREAMS_SHOWN) {
			rest += sum->count;
			continue;
		}
		out_printf(out, "%8" PRIu64, sum->count);
		put_stream(out, intern_bytes(&waiting->streams, sum->stream));
		out_printf(out, "  %" PRIu64 " bytes", sum->bytes);
		put_age(out, ", oldest ", sum->oldest);
		out_char(out, '\n');
	}
	if (rest)
		out_printf(out, "%8" PRIu64 "  of %zu more flow%s%s\n", rest,
			   sums.count - MAX_STREAMS_SHOWN, plural(sums.count - MAX_STREAMS_SHOWN),
			   out->is_for_ticket ? "" : "; `all` lists each packet");
	scope_free(out->scope, sums.items);
}

static void put_each(struct out *out, const struct waiting *waiting, const struct place *place)
{
	for (size_t i = 0; i < place->count && !target_cancelled(waiting->snapshot->target); i++) {
		const struct waiting_packet *packet = &waiting->packets.items[place->first + i];

		out_printf(out, "  skb 0x%" PRIx64 "  len %5u", packet->skb, packet->len);
		put_stream(out, stream_of(waiting, packet));
		put_age(out, "  age ", packet->age);
		out_char(out, '\n');
	}
}

static void print_offloads(struct writer writer, struct target *target, const struct skb *skb)
{
	struct skb_offloads offloads = skb_offloads(target, skb);
	struct maybe tag = offloads.vlan_tci;
	bool has_gso = offloads.gso_size.value;

	print_number(writer, "len", "  len {}", known(skb->len));
	print_number(writer, "linear_len", ", {} linear", known(skb->linear_len));
	print_number(writer, "fragments", ", fragments {}", offloads.fragments);
	print_flag(writer, "frag_list", " and a frag_list", known(offloads.has_frag_list));
	print_number(writer, "gso_size", "; gso_size {}", offloads.gso_size);
	print_number(writer, "gso_segs", only_if(has_gso, ", gso_segs {}"), offloads.gso_segs);
	print_string(writer, "gso_type", only_if(has_gso, ", gso_type {}"),
		     has_gso ? skb_gso_type_names(target, offloads.gso_type.value) : NULL);
	print_string(writer, "checksum", "\n  checksum {}", offloads.checksum);
	print_number(writer, "csum_start", only_if(offloads.csum_start.known, ", from byte {}"),
		     offloads.csum_start);
	print_number(writer, "csum_offset", only_if(offloads.csum_offset.known, ", offset {}"),
		     offloads.csum_offset);
	print_number(writer, "vlan", tag.known ? "; vlan {}" : "; no offloaded VLAN tag",
		     (struct maybe){ tag.value & VLAN_ID_MASK, tag.known });
	print_number(writer, "vlan_priority", only_if(tag.known, ", priority {}, offloaded"),
		     (struct maybe){ tag.value >> 13, tag.known });
	print_text(writer, "\n");
}

static void print_payload(struct writer writer, struct target *target, const struct frame *frame)
{
	unsigned char bytes[MAX_HEADER_BYTES + PAYLOAD_SHOWN];
	size_t size =
		privacy_copy_frame(target, frame, true, bytes, frame->headers.size + PAYLOAD_SHOWN);
	char hex[2 * PAYLOAD_SHOWN + 1] = "";

	for (size_t at = frame->headers.size; at < size; at++)
		snprintf(hex + 2 * (at - frame->headers.size), 3, "%02x", bytes[at]);
	print_string(writer, "payload", only_if(*hex, "  payload starts {}\n"), hex);
}

static void print_in_full(struct writer writer, const struct request *request,
			  const struct place *place)
{
	const struct waiting *waiting = request->waiting;
	const struct waiting_packet *packet = &waiting->packets.items[place->first];
	const struct owner *owner = stream_of(waiting, packet)->owner;
	struct scope *scope = writer.out->scope;
	struct frame frame;

	if (!waiting_frame(waiting, packet, &frame))
		return;

	struct lines headers = headers_text(scope, &frame.headers, frame.bytes);
	const struct filter *filter = waiting->filter;
	bool is_picked = filter->skb.known || filter->pid.known || filter_has_addresses(filter);

	open_object(writer, NULL);
	print_string(writer, "place",
		     is_picked ? "\nfirst such packet in {}\n" : "\nfirst packet in {}\n",
		     format_place(scope, place));
	print_address(writer, "skbaddr", "  skb {}", packet->skb);
	print_text(writer, ", %s", format_owner(owner).text);
	print_duration(writer, NULL, only_if(packet->age != NO_TIME, ", waiting for {}"),
		       packet->age);
	print_text(writer, "\n");
	print_offloads(writer, waiting->snapshot->target, &frame.skb);
	print_list(writer, "headers", NULL, &headers, 0);
	vec_each(line, &headers)
		print_text(writer, "  %s\n", *line);
	if (!headers.count)
		print_text(writer, "  its headers are not in the dump, or are of no known kind\n");
	if (request->settings.payload)
		print_payload(writer, request->target, &frame);
	close_object(writer);
}

static void print_first_packets(struct writer writer, const struct request *request)
{
	const struct waiting *waiting = request->waiting;
	bool all = writer.json || request->settings.all;
	size_t count = 0;

	open_array(writer, "first_packets");
	vec_each(place, &waiting->places)
		if (((*place)->where == IN_RING || waiting->filter->skb.known) &&
		    (++count <= MAX_IN_FULL || all))
			print_in_full(writer, request, *place);
	close_array(writer);
	if (count > MAX_IN_FULL && !all)
		print_text(writer, "\n%zu more rings hold packets; dev= and queue= pick one\n",
			   count - MAX_IN_FULL);
}

static int fullest_first(const void *a, const void *b)
{
	const struct place *first = *(struct place *const *)a, *second = *(struct place *const *)b;

	return first->count != second->count ? compare_u64(second->count, first->count)
					     : compare_u64(first->first, second->first);
}

static void put_place(struct out *out, const struct waiting *waiting, const struct place *place,
		      bool all)
{
	out_printf(out, "\n%s  %zu packet%s, %" PRIu64 " bytes\n", format_place(out->scope, place),
		   place->count, plural(place->count), place->bytes);
	if (place->ring && place->ring->tx && place->ring->done.value)
		out_printf(out, "  the ring has %s%s\n", ring_summary(out->scope, place->ring),
			   waiting->snapshot->dump.kind == DUMP_KDUMP
				   ? "; that may have come after the panic"
				   : "");
	(all ? put_each : put_sums)(out, waiting, place);
}

struct places stuck_places(struct scope *scope, const struct waiting *waiting)
{
	struct places places = { 0 };

	vec_each(place, &waiting->places)
		*vec_push(scope, &places) = *place;
	vec_sort(&places, fullest_first);
	return places;
}

const char *stuck_total(struct scope *scope, const struct waiting *waiting)
{
	return scope_printf(scope, "%s%zu packet%s%s waiting %s",
			    waiting->gaps.count ? "at least " : "", waiting->packets.count,
			    plural(waiting->packets.count),
			    filter_is_set(waiting->filter) ? " under these filters" : "",
			    dump_when(&waiting->snapshot->dump));
}

void stuck_first_packets(const struct request *request, struct out *out)
{
	struct request without_payload = *request;

	without_payload.settings.payload = false;
	print_first_packets((struct writer){ out, NULL }, &without_payload);
}

void stuck_text(struct request *request, struct out *out)
{
	const struct waiting *waiting = request_waiting(request);
	size_t rest = 0;
	bool all = request->settings.all;
	struct places places = stuck_places(out->scope, waiting);
	struct lines notes = stuck_after_hang(request);

	out_printf(out, "%s\n", stuck_total(out->scope, waiting));
	vec_each(note, &notes)
		out_printf(out, "%s\n", *note);
	vec_each(place, &places) {
		if (all || place - places.items < MAX_PLACES_SHOWN)
			put_place(out, waiting, *place, all);
		else
			rest += (*place)->count;
	}
	if (rest)
		out_printf(out, "\n%zu packet%s in other places; dev= and queue= pick those\n",
			   rest, plural(rest));
	print_first_packets((struct writer){ out, NULL }, request);
}

static void json_packet(struct json *json, const struct waiting *waiting,
			const struct waiting_packet *packet)
{
	const struct stream_key *stream = stream_of(waiting, packet);
	const struct owner *owner = stream->owner;

	json_object(json, NULL);
	json_string(json, "where", where_name(stream->place->where));
	json_string(json, "place", stream->place->name);
	json_string(json, "dev", stream->device ? stream->device->name : NULL);
	json_maybe(json, "netns", stream->device ? stream->device->namespace : UNKNOWN);
	json_index(json, "queue", stream->queue);
	json_address(json, "skbaddr", packet->skb);
	json_uint(json, "len", packet->len);
	json_ns(json, "age_ns", packet->age);
	json_flow_of(json, "flow", &stream->flow);
	json_flow_of(json, "inner_flow", stream->inner);
	json_index(json, "pid", owner ? owner->pid : NO_INDEX);
	json_string(json, "comm", owner ? owner->comm : NULL);
	json_string(json, "owner_by", owner ? owner->known_by : NULL);
	json_end_object(json);
}

void view_stuck(struct request *request)
{
	const struct waiting *waiting = request_waiting(request);
	struct lines notes = stuck_after_hang(request);
	struct json *json = request->json;

	if (request->target->cancelled)
		return;
	if (!json) {
		request_print_warnings(request);
		stuck_text(request, request->out);
		return;
	}
	json_array(json, "stuck");
	vec_each(packet, &waiting->packets)
		if (!target_cancelled(request->target))
			json_packet(json, waiting, packet);
	json_end_array(json);
	json_bool(json, "stuck_is_complete", !waiting->gaps.count);
	json_strings(json, "stuck_after_hang", notes.items, notes.count);
	print_first_packets(request_writer(request), request);
}
