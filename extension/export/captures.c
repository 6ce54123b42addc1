// SPDX-License-Identifier: GPL-2.0-or-later
/* The two captures: all packets that were waiting at the dump, and those of the hang itself. */
#include <stdio.h>

#include "analysis/log_clock.h"
#include "analysis/privacy.h"
#include "analysis/tx_summary.h"
#include "export/export.h"
#include "export/pcapng.h"
#include "report/hang.h"
#include "report/stuck.h"
#include "report/ticket.h"

#define MAX_NOTES 2
#define COMMENT_SIZE 600

struct capture {
	struct request *request;
	struct pcapng *file;
	unsigned char *bytes;
	uint64_t written, shortened;
};

static const char *format_depth(const struct request *request)
{
	return request->settings.payload ? "with their payload" : "headers only";
}

static struct capture open_capture(struct request *request, struct outfile *file, const char *what,
				   const char *remark)
{
	const char *comment = scope_printf(request->scope,
					   "%s a dump of Linux %s, %s. Checksums that were left to "
					   "the device are not filled in.%s%s From %s.",
					   what, request->target->release, format_depth(request),
					   *remark ? " " : "", remark, ticket_origin(request));

	return (struct capture){ request, pcapng_open(file->out, request->target->mask, comment),
				 .bytes = scope_alloc(request->scope, MAX_CAPTURED, 1) };
}

static uint64_t wall_time(const struct snapshot *snapshot, uint64_t log_time)
{
	return snapshot->wall_offset.known ? log_time + snapshot->wall_offset.value : 0;
}

/* A packet of unknown age gets the time of the dump. */
static uint64_t time_of(const struct waiting *waiting, const struct waiting_packet *packet)
{
	uint64_t queued = waiting_queued_at(waiting, packet);

	if (queued != NO_TIME)
		return wall_time(waiting->snapshot, queued);
	return elapsed(packet->age == NO_TIME ? 0 : packet->age, waiting->snapshot->wall.value);
}

static void describe(char *text, const struct waiting *waiting, const char *place,
		     const struct waiting_packet *packet, const struct frame *frame)
{
	struct skb_offloads offloads = skb_offloads(waiting->snapshot->target, &frame->skb);
	char gso[40] = "", vlan[40] = "";

	if (offloads.gso_size.value)
		snprintf(gso, sizeof(gso), "; gso_size %" PRIu64, offloads.gso_size.value);
	if (offloads.vlan_tci.known)
		snprintf(vlan, sizeof(vlan), "; offloaded vlan %" PRIu64,
			 offloads.vlan_tci.value & VLAN_ID_MASK);
	snprintf(text, COMMENT_SIZE, "%.200s; %s; skb 0x%" PRIx64 "; age %s; checksum %.12s%s%s",
		 place, format_owner(stream_of(waiting, packet)->owner).text, packet->skb,
		 format_duration(packet->age).text,
		 offloads.checksum ? offloads.checksum : "unknown", gso, vlan);
}

static void add_waiting(struct capture *capture, const char *place,
			const struct waiting_packet *packet)
{
	struct request *request = capture->request;
	const struct waiting *waiting = request->waiting;
	const bool payload = request->settings.payload;
	char comment[COMMENT_SIZE];
	struct frame frame;

	if (!waiting_frame(waiting, packet, &frame))
		return;

	size_t size =
		privacy_copy_frame(request->target, &frame, payload, capture->bytes, MAX_CAPTURED);

	describe(comment, waiting, place, packet, &frame);
	pcapng_add(capture->file,
		   &(struct captured){ stream_of(waiting, packet)->device, frame.is_ethernet,
				       time_of(waiting, packet), capture->bytes, (uint32_t)size,
				       frame.length, comment });
	capture->written++;
	capture->shortened += size < privacy_limit(&frame.headers, frame.length, payload) ||
			      (!size && frame.length);
}

static bool is_on_transmit_queue(const struct stream_key *stream, const struct hang *hang)
{
	return stream->device == hang->device &&
	       (stream->place->where == IN_RING || stream->place->where == IN_QDISC);
}

/* With a `hang`, only the packets in these `queues` of its device. */
static void add_all_waiting(struct capture *capture, const struct hang *hang,
			    const struct map *queues)
{
	struct request *request = capture->request;
	const struct waiting *waiting = request->waiting;

	vec_each(place, &waiting->places) {
		const char *name = format_place(request->scope, *place);

		if (!hang && format_after_hang(request, (*place)->device, ""))
			name = scope_printf(request->scope, "%s; from after the hang", name);
		for (size_t i = 0; i < (*place)->count && !target_cancelled(request->target); i++) {
			const struct waiting_packet *packet =
				&waiting->packets.items[(*place)->first + i];
			const struct stream_key *stream = stream_of(waiting, packet);

			if (!hang || (is_on_transmit_queue(stream, hang) &&
				      map_get(queues, (uint32_t)stream->queue)))
				add_waiting(capture, name, packet);
		}
	}
	if (capture->shortened)
		warn(request->target->warnings, "%" PRIu64 " packet%s cut short: %s",
		     capture->shortened, capture->shortened == 1 ? " is" : "s are",
		     request->settings.payload
			     ? "the dump lacks the rest, as it does pages of files and programs, "
			       "or it is beyond 256 KiB"
			     : "the headers are not in the dump, or are of no known kind");
}

static void warn_of_unknown_date(const struct capture *capture)
{
	if (capture->written && !capture->request->snapshot->wall.known)
		warn(capture->request->target->warnings,
		     "the wall clock cannot be read, so all times are 0");
}

const char *export_pcapng(struct request *request, struct outfile *file)
{
	struct lines notes = stuck_after_hang(request);
	const char *remark = notes.count ? lines_join(request->scope, &notes, MAX_NOTES) : "";
	struct capture capture =
		open_capture(request, file, "Packets that were waiting in", remark);

	add_all_waiting(&capture, NULL, NULL);
	warn_of_unknown_date(&capture);
	return scope_printf(request->scope, "%" PRIu64 " waiting packet%s, %s%s%s%s",
			    capture.written, plural(capture.written), format_depth(request),
			    *remark ? " (" : "", remark, *remark ? ")" : "");
}

const char *export_waiting(struct request *request, struct outfile *file)
{
	if (request_waiting(request)->packets.count)
		return export_pcapng(request, file);
	request_fail(request, "no packet was waiting");
	return NULL;
}

/*
 * Those of the hang's queues that hold packets. A finding that names no queue, such as a silent
 * peer, leaves traffic flowing, so only a queue in which a packet has stalled is its own.
 */
static struct map hung_queues(struct request *request, const struct hang *hang)
{
	const struct waiting *waiting = request_waiting(request);
	struct map queues = { 0 };

	vec_each(packet, &waiting->packets) {
		const struct stream_key *stream = stream_of(waiting, packet);

		if (is_on_transmit_queue(stream, hang) &&
		    (hang->queue == NO_INDEX
			     ? at_least(packet->age, request->settings.thresholds.stall)
			     : stream->queue == hang->queue))
			map_mark(request->scope, &queues, (uint32_t)stream->queue);
	}
	return queues;
}

static const char *format_written(const struct capture *capture, const char *from, const char *rest)
{
	warn_of_unknown_date(capture);
	return scope_printf(capture->request->scope,
			    "%" PRIu64 " packet%s of the hang, from the %s, %s%s", capture->written,
			    plural(capture->written), from, format_depth(capture->request), rest);
}

static void add_traced(struct capture *capture, const struct hang *hang,
		       const struct clock_offset *clock, struct held_packet *packet)
{
	struct request *request = capture->request;
	struct trace *trace = request->choice.trace;
	const struct tx_packet *traced = &packet->traced;
	struct probed *saved = &packet->saved;
	const char *whose = tx_say_whose(trace, traced, NULL);
	char comment[COMMENT_SIZE];

	privacy_trim_probed(request->target->mask, saved, request->settings.payload);
	snprintf(comment, sizeof(comment), "from the trace; %s; %s%s%s",
		 tx_handed_at(traced) == NO_TIME ? "not seen to reach the driver"
						 : "given to the driver",
		 tx_describe(trace, traced), whose ? "; " : "", whose ? whose : "");
	pcapng_add(capture->file,
		   &(struct captured){
			   hang->device, saved->is_ethernet,
			   wall_time(request->snapshot, to_log_clock(clock, traced->queued)),
			   saved->bytes + saved->start, saved->size - saved->start,
			   traced->len - saved->start, comment });
	capture->written++;
}

static const char *refuse(struct request *request, const struct hang *hang, const char *about_trace)
{
	request_fail(request,
		     scope_printf(request->scope, "%s, and %s",
				  hang->ongoing.value
					  ? "no packet of the hang waits in a ring or qdisc"
				  : hang->ongoing.known ? "the hang was over at the dump"
							: "the hang may have been over at the dump",
				  about_trace));
	return NULL;
}

static const char *write_from_trace(struct request *request, struct outfile *file,
				    const struct hang *hang)
{
	const struct choice *choice = request_choice(request);

	if (choice->problem)
		return refuse(request, hang, "there is no trace");

	const struct clock_offset *clock = clock_of_trace(request->snapshot, choice->trace);

	if (!clock || hang->since == NO_TIME)
		return refuse(request, hang, "its start cannot be placed in the trace");

	struct held_packets held =
		held_in_trace(choice->trace, clock, hang, request->settings.thresholds.stall);
	struct capture capture =
		open_capture(request, file, "Packets that the hang held up, from the trace in", "");

	vec_each(packet, &held.all)
		if (packet->saved_at != NO_TIME)
			add_traced(&capture, hang, clock, packet);
	if (!capture.written)
		return refuse(request, hang,
			      held.all.count ? "the trace has its packets but not their headers, "
					       "which `netdev_times arm addresses` records"
					     : "the trace has no packet that it held up");

	uint64_t missing = held.all.count - capture.written + held.left_out;

	return format_written(
		&capture, "trace",
		missing ? scope_printf(request->scope, "; %" PRIu64 " more are left out", missing)
			: "");
}

const char *export_hang(struct request *request, struct outfile *file)
{
	struct hang hang;

	if (!request_hang(request, 0, &hang)) {
		request_fail(request, "there is no finding");
		return NULL;
	}
	if (!hang.device) {
		request_fail(request, "the first finding is not about one device's packets");
		return NULL;
	}

	struct map queues = hang.ongoing.value ? hung_queues(request, &hang) : (struct map){ 0 };

	if (!queues.count)
		return write_from_trace(request, file, &hang);

	struct capture capture = open_capture(
		request, file, "Packets that the hang held up, from the ring and qdisc in", "");

	add_all_waiting(&capture, &hang, &queues);
	return format_written(&capture, "ring and qdisc", "");
}
