// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/irq_tree.h"
#include "netdev/parts.h"
#include "util/text.h"

#define MAX_SHARERS 1024
/* More nested disable_irq() calls than this are damage. */
#define MAX_DEPTH 65535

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
				   uint64_t cookie, bool *by_bus_address)
{
	struct net_device *by_cookie = map_get(&reader->snapshot->devices->by_address, cookie);
	struct net_device *by_name = NULL, *by_address = NULL;

	if (by_cookie)
		return by_cookie;
	vec_each(entry, &reader->hardware) {
		struct net_device *device = *entry;

		vec_each(napi, &device->napis)
			if (napi->address == cookie || napi->irq == number)
				return device;
		if (!by_address && text_has_word(name, device->bus_address))
			by_address = device;
		if (text_has_word(name, device->name) && (!by_name || device == by_address))
			by_name = device;
	}
	*by_bus_address = by_address && by_address != by_name;
	return by_address ? by_address : by_name;
}

/* The one CPU in a cpumask_var_t, which is an array or points to one. */
static int32_t only_cpu_in(struct target *target, uint64_t descriptor, enum field field)
{
	const struct member *member = field_member(target, field);
	uint64_t mask = field_address(target, descriptor, field);
	size_t word = target->word_size;
	int32_t found = NO_INDEX;

	if (member && member->size == word &&
	    target_word(target, target_word(target, mask).value).known)
		mask = target_word(target, mask).value;
	for (uint32_t first = 0; mask && first < target->cpu_count;
	     first += 8 * word, mask += word) {
		uint64_t bits = target_word(target, mask).value;

		for (; bits && first + __builtin_ctzll(bits) < target->cpu_count;
		     bits &= bits - 1) {
			if (found != NO_INDEX)
				return NO_INDEX;
			found = (int32_t)first + __builtin_ctzll(bits);
		}
	}
	return found;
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

	if (line.depth.value > MAX_DEPTH || (uint32_t)flags == UINT32_MAX ||
	    (uint32_t)field_read(target, descriptor, IRQ_STATE).value == UINT32_MAX) {
		line = (struct irq_line){ .address = descriptor };
		reader->snapshot->irqs_damaged = true;
	}
	line.cpu = only_cpu_in(target, descriptor, IRQ_EFFECTIVE_AFFINITY);
	if (line.cpu == NO_INDEX)
		line.cpu = only_cpu_in(target, descriptor, IRQ_AFFINITY);
	count_interrupts(target, &line);
	return line;
}

static void read_descriptor(struct irq_reader *reader, uint64_t descriptor)
{
	struct target *target = reader->snapshot->target;
	int32_t number = (int32_t)field_read(target, descriptor, IRQ_NUMBER).value;
	uint64_t action = field_pointer(target, descriptor, IRQ_ACTION);
	struct map seen = { 0 };

	/* Every descriptor has a chip, if only one that does nothing. */
	reader->snapshot->irqs_damaged |=
		number < 0 || known_zero(field_read(target, descriptor, IRQ_CHIP));
	while (action && seen.count < MAX_SHARERS && map_mark(target->scope, &seen, action)) {
		const char *name = field_string(target, action, ACTION_NAME);
		struct maybe cookie = field_read(target, action, ACTION_COOKIE);
		bool by_bus_address = false;
		struct net_device *device =
			owner_of(reader, number, name ? name : "", cookie.value, &by_bus_address);

		reader->snapshot->irqs_damaged |= !cookie.known;
		action = field_pointer(target, action, ACTION_NEXT);
		if (!device)
			continue;

		struct irq_line *line = vec_push(target->scope, &device->irqs);

		*line = read_line(reader, descriptor);
		line->by_bus_address = by_bus_address;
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
	/* s390x had no generic interrupt layer, and so no descriptors, until Linux 3.12. */
	snapshot->irqs_damaged =
		!snapshot->irqs_known && target_symbol(target, "irq_to_desc").known;
	vec_each(descriptor, &descriptors)
		if (!target_cancelled(target))
			read_descriptor(&reader, *descriptor);
	if (snapshot->irqs_damaged)
		warn(target->warnings, "some interrupt descriptors are damaged or not in the dump");
	/* With one interrupt there is no doubt which one serves a NAPI. */
	vec_each(device, &snapshot->devices->all)
		vec_each(napi, &device->napis)
			if (napi->irq == NO_INDEX && device->irqs.count == 1)
				napi->irq = device->irqs.items[0].number;
}

static bool rings_use(const struct net_device *device, int32_t number)
{
	vec_each(ring, &device->hardware.rings)
		if (ring->irq == number)
			return true;
	return false;
}

static void deal_irqs(struct scope *scope, struct net_device *first, struct net_device *sibling)
{
	size_t kept = 0;

	vec_each(line, &first->irqs) {
		bool is_wanted = rings_use(sibling, line->number);

		if (is_wanted && !line->serves_sibling && !rings_use(first, line->number)) {
			*vec_push(scope, &sibling->irqs) = *line;
			continue;
		}
		line->serves_sibling |= is_wanted;
		first->irqs.items[kept++] = *line;
	}
	first->irqs.count = kept;
}

void snapshot_deal_irqs(struct snapshot *snapshot)
{
	struct scope *scope = snapshot->target->scope;
	VEC(struct net_device *) owners = { 0 };

	vec_each(device, &snapshot->devices->all) {
		vec_each(owner, &owners)
			if (same_text((*owner)->bus_address, device->bus_address))
				deal_irqs(scope, *owner, device);
		if (device->irqs.count)
			*vec_push(scope, &owners) = device;
	}
}
