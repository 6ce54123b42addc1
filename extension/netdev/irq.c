// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/irq_tree.h"
#include "netdev/parts.h"
#include "util/text.h"

#define MAX_SHARERS 1024

struct irq_reader {
	struct snapshot *snapshot;
	/* Devices on a bus: only they have interrupts, and there are few of them. */
	VEC(struct net_device *) hardware;
	uint64_t masked, in_progress, spurious;
};

static uint64_t flag(struct target *target, const char *name, uint64_t usual)
{
	struct maybe value = target_enumerator(target, name);

	return value.known ? value.value : usual;
}

/* The kernel keeps no link from a device to its interrupts, so go by what drivers pass in. */
static struct net_device *owner_of(struct irq_reader *reader, int32_t number, const char *name,
				   uint64_t cookie)
{
	struct net_device *by_cookie = map_get(&reader->snapshot->devices->by_address, cookie);
	struct net_device *by_name = NULL;

	if (by_cookie)
		return by_cookie;
	vec_each(entry, &reader->hardware) {
		struct net_device *device = *entry;

		vec_each(napi, &device->napis)
			if (napi->address == cookie || napi->irq == number)
				return device;
		if (text_has_word(name, device->bus_address))
			return device;
		if (!by_name && text_has_word(name, device->name))
			by_name = device;
	}
	return by_name;
}

static void count_interrupts(struct target *target, struct irq_line *line)
{
	struct maybe counts = field_read(target, line->address, IRQ_COUNTS);
	uint64_t most = 0;

	line->busiest_cpu = NO_INDEX;
	line->count.known = counts.value;
	for (uint32_t cpu = 0; cpu < target->cpu_count && line->count.known; cpu++) {
		struct maybe count = target_uint(target, target_percpu(target, counts, cpu), 4);

		line->count = count.known ? known(line->count.value + count.value) : UNKNOWN;
		if (count.value > most) {
			most = count.value;
			line->busiest_cpu = (int32_t)cpu;
		}
	}
}

static struct irq_line read_line(struct irq_reader *reader, uint64_t descriptor)
{
	struct target *target = reader->snapshot->target;
	uint64_t flags = field_read(target, descriptor, IRQ_FLAGS).value;
	struct irq_line line = {
		.address = descriptor,
		.depth = field_read(target, descriptor, IRQ_DEPTH),
		.unhandled = field_read(target, descriptor, IRQ_UNHANDLED),
		.masked = flags & reader->masked,
		.in_progress = flags & reader->in_progress,
		.spurious = field_read(target, descriptor, IRQ_STATE).value & reader->spurious,
	};

	count_interrupts(target, &line);
	return line;
}

static void read_descriptor(struct irq_reader *reader, uint64_t descriptor)
{
	struct target *target = reader->snapshot->target;
	int32_t number = (int32_t)field_read(target, descriptor, IRQ_NUMBER).value;
	uint64_t action = field_pointer(target, descriptor, IRQ_ACTION);
	struct map seen = { 0 };

	while (action && seen.count < MAX_SHARERS && map_mark(target->scope, &seen, action)) {
		const char *name = field_string(target, action, ACTION_NAME);
		struct net_device *device = owner_of(reader, number, name ? name : "",
						     field_pointer(target, action, ACTION_COOKIE));

		action = field_pointer(target, action, ACTION_NEXT);
		if (!device)
			continue;

		struct irq_line *line = vec_push(target->scope, &device->irqs);

		*line = read_line(reader, descriptor);
		line->number = number;
		line->name = name ? name : "?";
		line->shared = action || seen.count > 1;
	}
	map_clear(target->scope, &seen);
}

void irqs_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct addresses descriptors = { 0 };
	struct irq_reader reader = {
		.snapshot = snapshot,
		.masked = flag(target, "IRQD_IRQ_MASKED", 1 << 17),
		.in_progress = flag(target, "IRQD_IRQ_INPROGRESS", 1 << 18),
		.spurious = flag(target, "IRQS_SPURIOUS_DISABLED", 2),
	};

	vec_each(device, &snapshot->devices->all)
		if (device->bus_address)
			*vec_push(target->scope, &reader.hardware) = device;
	snapshot->irqs_known =
		irq_tree_collect(target, &descriptors) && field_exists(target, IRQ_ACTION);
	if (!snapshot->irqs_known)
		warn(target->warnings, "the interrupt descriptors could not all be read");
	vec_each(descriptor, &descriptors)
		if (!target_cancelled(target))
			read_descriptor(&reader, *descriptor);
	/* With one interrupt there is no doubt which one serves a NAPI. */
	vec_each(device, &snapshot->devices->all)
		vec_each(napi, &device->napis)
			if (napi->irq == NO_INDEX && device->irqs.count == 1)
				napi->irq = device->irqs.items[0].number;
}
