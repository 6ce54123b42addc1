// SPDX-License-Identifier: GPL-2.0-or-later
/* The waiting packets as a capture file, in the host's byte order, which the format allows. */
#include <stdio.h>

#include "analysis/privacy.h"
#include "export/export.h"
#include "report/stuck.h"
#include "util/text.h"

#define SECTION_BLOCK 0x0a0d0d0a
#define INTERFACE_BLOCK 1
#define PACKET_BLOCK 6
#define BYTE_ORDER_MAGIC 0x1a2b3c4d
#define OPTION_COMMENT 1
#define OPTION_NAME 2
#define OPTION_DESCRIPTION 3
#define OPTION_APPLICATION 4
#define OPTION_RESOLUTION 9
#define LINKTYPE_ETHERNET 1
#define LINKTYPE_RAW 101
/* Wireshark takes a longer packet for damage. */
#define MOST_CAPTURED 262144
#define MAX_OPTION 600

struct capture {
	struct request *request;
	struct out *out;
	const struct waiting *waiting;
	struct intern_table interfaces;
	/* The body of the block that is being made. */
	unsigned char *body;
	size_t size;
	uint64_t written, shortened;
};

static void pad(struct capture *capture)
{
	while (capture->size % 4)
		capture->body[capture->size++] = 0;
}

static void add(struct capture *capture, const void *bytes, size_t size)
{
	memcpy(capture->body + capture->size, bytes, size);
	capture->size += size;
	pad(capture);
}

static void add_option(struct capture *capture, uint16_t code, const char *text)
{
	uint16_t head[] = { code, (uint16_t)strnlen(text, MAX_OPTION) };

	add(capture, head, sizeof(head));
	add(capture, text, head[1]);
}

static void write_block(struct capture *capture, uint32_t type)
{
	add_option(capture, 0, "");

	uint32_t head[] = { type, (uint32_t)(capture->size + 3 * sizeof(uint32_t)) };

	out_bytes(capture->out, head, sizeof(head));
	out_bytes(capture->out, capture->body, capture->size);
	out_bytes(capture->out, &head[1], sizeof(head[1]));
	capture->size = 0;
}

static void write_section(struct capture *capture)
{
	struct request *request = capture->request;
	const struct {
		uint32_t magic;
		uint16_t major, minor;
		int64_t length;
	} head = { BYTE_ORDER_MAGIC, 1, 0, -1 };

	add(capture, &head, sizeof(head));
	add_option(
		capture, OPTION_COMMENT,
		scope_printf(request->scope,
			     "Packets that were waiting in a dump of Linux %s, %s. Checksums that "
			     "were left to the device are not filled in.",
			     request->target->release,
			     request->settings.payload ? "with their payload" : "headers only"));
	add_option(capture, OPTION_APPLICATION, "netdev_times " VERSION);
	write_block(capture, SECTION_BLOCK);
}

/* An interface has one link type, so a device gets a second for packets with no link header. */
static uint32_t interface_for(struct capture *capture, const struct net_device *device,
			      bool is_ethernet)
{
	struct scope *scope = capture->request->scope;
	uint64_t key[] = { device ? device->address : 0, is_ethernet };
	size_t before = capture->interfaces.by_id.count;
	uint32_t id = intern(scope, &capture->interfaces, key, sizeof(key));
	const uint16_t head[] = { is_ethernet ? LINKTYPE_ETHERNET : LINKTYPE_RAW, 0, 0, 0 };

	if (id <= before)
		return id - 1;
	add(capture, head, sizeof(head));
	add_option(capture, OPTION_NAME, device ? device->name : "unknown");
	if (device)
		add_option(capture, OPTION_DESCRIPTION,
			   scope_printf(scope, "%s, driver %s, netns %s", device->name,
					device->driver ? device->driver : "unknown",
					say_number(device->namespace).text));
	add_option(capture, OPTION_RESOLUTION, "\x09");
	write_block(capture, INTERFACE_BLOCK);
	return id - 1;
}

static void add_comment(struct capture *capture, const char *place,
			const struct waiting_packet *packet, const struct frame *frame)
{
	struct skb_offloads offloads = skb_offloads(capture->request->target, &frame->skb);
	char text[MAX_OPTION], gso[40] = "", vlan[40] = "";

	if (offloads.gso_size.value)
		snprintf(gso, sizeof(gso), "; gso_size %" PRIu64, offloads.gso_size.value);
	if (offloads.vlan_tci.known)
		snprintf(vlan, sizeof(vlan), "; offloaded vlan %" PRIu64,
			 offloads.vlan_tci.value & VLAN_ID_MASK);
	snprintf(text, sizeof(text), "%.200s; %s; skb 0x%" PRIx64 "; age %s; checksum %.12s%s%s",
		 place, say_owner(stream_of(capture->waiting, packet)->owner).text, packet->skb,
		 say_duration(packet->age).text, offloads.checksum ? offloads.checksum : "unknown",
		 gso, vlan);
	add_option(capture, OPTION_COMMENT, text);
}

static void write_packet(struct capture *capture, const char *place,
			 const struct waiting_packet *packet)
{
	const struct waiting *waiting = capture->waiting;
	struct frame frame;

	if (!waiting_frame(waiting, packet, &frame))
		return;

	uint32_t interface =
		interface_for(capture, stream_of(waiting, packet)->device, frame.is_ethernet);
	/* A packet of unknown age gets the time of the dump. */
	uint64_t time =
		elapsed(packet->age == NO_TIME ? 0 : packet->age, waiting->snapshot->wall.value);
	bool payload = capture->request->settings.payload;
	size_t wanted = privacy_limit(&frame.headers, frame.length, payload);
	uint32_t head[] = { interface, (uint32_t)(time >> 32), (uint32_t)time, 0, frame.length };

	head[3] = (uint32_t)privacy_copy_frame(capture->request->target, &frame, payload,
					       capture->body + sizeof(head), MOST_CAPTURED);
	add(capture, head, sizeof(head));
	capture->size += head[3];
	pad(capture);
	add_comment(capture, place, packet, &frame);
	write_block(capture, PACKET_BLOCK);
	capture->written++;
	capture->shortened += head[3] < wanted || (!wanted && frame.length);
}

const char *export_pcapng(struct request *request, struct outfile *file)
{
	struct capture capture = {
		.request = request,
		.out = file->out,
		.waiting = request_waiting(request),
		.body = scope_alloc(request->scope, MOST_CAPTURED + 2 * MAX_OPTION, 1),
	};

	write_section(&capture);
	vec_each(place, &capture.waiting->places) {
		const char *name = say_place(request->scope, *place);

		for (size_t i = 0; i < (*place)->count && !target_cancelled(request->target); i++)
			write_packet(&capture, name,
				     &capture.waiting->packets.items[(*place)->first + i]);
	}
	if (capture.shortened)
		warn(request->target->warnings, "%" PRIu64 " packet%s cut short: %s",
		     capture.shortened, capture.shortened == 1 ? " is" : "s are",
		     request->settings.payload
			     ? "the dump lacks the rest, as it does pages of files and programs, "
			       "or it is beyond 256 KiB"
			     : "the headers are not in the dump, or are of no known kind");
	if (capture.written && !capture.waiting->snapshot->wall.known)
		warn(request->target->warnings,
		     "the wall clock cannot be read, so all times are 0");
	return scope_printf(request->scope, "%" PRIu64 " waiting packet%s, %s", capture.written,
			    plural(capture.written),
			    request->settings.payload ? "with their payload" : "headers only");
}
