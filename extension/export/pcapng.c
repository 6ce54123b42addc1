// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/pcapng.h"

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
#define MAX_OPTION 1200

struct pcapng {
	struct out *out;
	struct mask *mask;
	struct out *masked;
	struct intern_table interfaces;
	/* The body of the block that is being made. */
	unsigned char *body;
	size_t size;
};

static void pad(struct pcapng *capture)
{
	while (capture->size % 4)
		capture->body[capture->size++] = 0;
}

static void add(struct pcapng *capture, const void *bytes, size_t size)
{
	memcpy(capture->body + capture->size, bytes, size);
	capture->size += size;
	pad(capture);
}

static void add_option(struct pcapng *capture, uint16_t code, const char *text)
{
	if (capture->mask) {
		out_memory_clear(capture->masked);
		mask_text_into(capture->mask, text, capture->masked);
		text = out_memory_text(capture->masked);
	}

	uint16_t head[] = { code, (uint16_t)strnlen(text, MAX_OPTION) };

	add(capture, head, sizeof(head));
	add(capture, text, head[1]);
}

static void write_block(struct pcapng *capture, uint32_t type)
{
	add_option(capture, 0, "");

	uint32_t head[] = { type, (uint32_t)(capture->size + 3 * sizeof(uint32_t)) };

	out_bytes(capture->out, head, sizeof(head));
	out_bytes(capture->out, capture->body, capture->size);
	out_bytes(capture->out, &head[1], sizeof(head[1]));
	capture->size = 0;
}

struct pcapng *pcapng_open(struct out *out, struct mask *mask, const char *comment)
{
	struct pcapng *capture = scope_new(out->scope, struct pcapng);
	const struct {
		uint32_t magic;
		uint16_t major, minor;
		int64_t length;
	} head = { BYTE_ORDER_MAGIC, 1, 0, -1 };

	capture->out = out;
	capture->mask = mask;
	capture->masked = out_open_memory(out->scope);
	capture->body = scope_alloc(out->scope, MAX_CAPTURED + 2 * MAX_OPTION, 1);
	add(capture, &head, sizeof(head));
	add_option(capture, OPTION_COMMENT, comment);
	add_option(capture, OPTION_APPLICATION, "netdev_times " VERSION);
	write_block(capture, SECTION_BLOCK);
	return capture;
}

/* An interface has one link type, so a device gets a second for packets with no link header. */
static uint32_t interface_for(struct pcapng *capture, const struct net_device *device,
			      bool is_ethernet)
{
	struct scope *scope = capture->out->scope;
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
					format_number(device->namespace).text));
	add_option(capture, OPTION_RESOLUTION, "\x09");
	write_block(capture, INTERFACE_BLOCK);
	return id - 1;
}

void pcapng_add(struct pcapng *capture, const struct captured *packet)
{
	uint32_t head[] = { interface_for(capture, packet->device, packet->is_ethernet),
			    (uint32_t)(packet->time >> 32), (uint32_t)packet->time, packet->size,
			    packet->length };

	add(capture, head, sizeof(head));
	add(capture, packet->bytes, packet->size);
	add_option(capture, OPTION_COMMENT, packet->comment);
	write_block(capture, PACKET_BLOCK);
}
