// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_rings.h"

#include "diagnose/finding.h"
#include "drivers/drivers.h"
#include "export/template.h"
#include "report/hang.h"
#include "report/rings.h"

#define MAX_RINGS_DRAWN 16
/* A single slot of a large ring must stay visible. */
#define NARROWEST_PART 250

struct drawing {
	const struct page *page;
	struct out *out;
	struct request *request;
	bool are_guilty;
	struct map devices;
	size_t drawn, left_out;
};

static void put_slots(struct out *out, const struct ring *ring, const char *state, uint64_t first,
		      uint64_t count)
{
	for (first %= ring->size; count; first = 0) {
		uint64_t here = min_u64(count, ring->size - first);

		put_part(out, "ring-slots", { "state", state },
			 { "x", format_number(known(first)).text },
			 { "width",
			   format_number(known(max_u64(here, ring->size / NARROWEST_PART))).text });
		count -= here;
	}
}

static void put_ring(struct out *out, const struct net_device *device, const struct ring *ring)
{
	struct maybe first = ring_first_slot(ring);
	uint64_t done = min_u64(ring->done.value, ring->size);
	uint64_t rest = ring->outstanding.value - min_u64(done, ring->outstanding.value);
	const char *age = ring->oldest_age == NO_TIME
				  ? ""
				  : scope_printf(out->scope, ", oldest %s ago",
						 format_duration(ring->oldest_age).text);

	put_part(out, "ring", { "dev", device->name }, { "name", ring->name },
		 { "size", format_number(known(ring->size)).text },
		 { "summary",
		   scope_printf(out->scope, "%s%s", ring_summary(out->scope, ring), age) });
	put_slots(out, ring, ring->done.known ? "pending" : "unsure", first.value + done, rest);
	put_slots(out, ring, "done", first.value, done);
	put_part(out, "ring-end", { "x", format_number(known(first.value)).text },
		 { "consumer", format_number(ring->consumer).text },
		 { "producer", format_number(ring->producer).text },
		 { "size", format_number(known(ring->size)).text },
		 { "end", format_number(known((first.value + ring->outstanding.value) % ring->size))
				  .text });
}

static void put_heading(const struct drawing *drawing)
{
	if (drawing->are_guilty)
		page_section(drawing->page, "rings", "Rings");
	else
		page_section(drawing->page, "other-rings", "Other rings");
	put_plain_part(drawing->out, "rings");
}

static void draw_device(struct drawing *drawing, const struct net_device *device)
{
	if (!device || !device->hardware.rings.count ||
	    !map_mark(drawing->out->scope, &drawing->devices, device->address))
		return;

	const char *after_hang = format_after_hang(drawing->request, device, "its rings");

	vec_each(ring, &device->hardware.rings) {
		if (!ring_is_troubled(device, ring) || !ring_is_wanted(drawing->request, ring))
			continue;
		if (!drawing->drawn)
			put_heading(drawing);
		if (drawing->drawn == MAX_RINGS_DRAWN) {
			drawing->left_out++;
			continue;
		}
		if (after_hang)
			put_part(drawing->out, "note", { "text", after_hang });
		after_hang = NULL;
		drawing->drawn++;
		put_ring(drawing->out, device, ring);
	}
}

void html_rings(const struct page *page, bool guilty)
{
	struct out *out = page->out;
	struct request *request = page->request;
	const struct diagnosis *diagnosis = request->diagnosis;
	const struct snapshot *snapshot = request_snapshot(request);
	struct drawing drawing = { page, out, request, .are_guilty = guilty };

	if (diagnosis->verdict == VERDICT_CLEAR)
		return;
	vec_each(finding, &diagnosis->findings) {
		if (guilty)
			draw_device(&drawing, (*finding)->at.device);
		else if ((*finding)->at.device)
			map_mark(out->scope, &drawing.devices, (*finding)->at.device->address);
	}
	vec_each(device, &snapshot->devices->all)
		if (!guilty && filter_wants(&request->settings.filter, device))
			draw_device(&drawing, device);
	if (drawing.drawn && snapshot->dump.kind == DUMP_KDUMP)
		put_part(out, "note",
			 { "text",
			   "Devices ran on after the panic, so a healthy ring can show slots "
			   "that are done and not cleaned." });
	if (drawing.left_out)
		put_part(out, "note",
			 { "text",
			   scope_printf(out->scope,
					"Not drawn: %zu more, which are in a ticket's rings.txt.",
					drawing.left_out) });
}
