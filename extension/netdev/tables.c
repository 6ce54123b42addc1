// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tables.h"

/* A table with this many bad chains is some other memory. */
#define MAX_BAD_CHAINS 1000
#define STEPS_BETWEEN_CANCEL_CHECKS 4096
#define MAX_NET_ID 65536

bool table_begin(struct table *table)
{
	if (table->searched)
		return false;
	table->searched = table->known = true;
	return true;
}

const char *format_missing_types(struct scope *scope, const char *module)
{
	return module ? scope_printf(scope, "`mod -s %s` loads the types that it needs", module)
		      : "the debug info lacks the types that it needs";
}

void table_lacks_types(struct target *target, struct table *table, const char *module)
{
	table->known = false;
	table->problem = format_missing_types(target->scope, module);
}

void table_is_damaged(struct target *target, struct table *table, const char *what,
		      uint64_t address)
{
	if (target->live || target->cancelled)
		return;
	if (!table->damaged)
		warn(target->warnings, "%s at 0x%" PRIx64 " is damaged or not all in the dump",
		     what, address);
	table->damaged = true;
}

struct object object_pick(struct object from, const char *paths)
{
	struct object found = object_get(from, paths);

	while (!found.type && (paths = strchr(paths, ' ')))
		found = object_get(from, ++paths);
	return found;
}

uint16_t object_port(struct object port)
{
	uint8_t bytes[2];

	return target_read(port.target, port.address, bytes, sizeof(bytes))
		       ? (uint16_t)(bytes[0] << 8 | bytes[1])
		       : 0;
}

struct maybe object_offset(struct object holder, const char *paths)
{
	holder.address = holder.target->page_size;

	struct object member = object_pick(holder, paths);

	return member.type ? known(member.address - holder.address) : UNKNOWN;
}

struct maybe percpu_sum(struct target *target, uint64_t address, size_t size)
{
	uint64_t sum = 0;

	for (uint32_t cpu = 0; address && cpu < target->cpu_count; cpu++) {
		struct maybe part =
			target_uint(target, target_percpu(target, known(address), cpu), size);

		if (!part.known)
			return UNKNOWN;
		sum += part.value;
	}
	return address ? known(size == 4 ? (uint32_t)sum : sum) : UNKNOWN;
}

struct maybe object_percpu_sum(struct object number)
{
	return number.type ? percpu_sum(number.target, number.address, number.type->shape.size)
			   : UNKNOWN;
}

struct object module_object(struct target *target, const char *module, const char *function,
			    const char *type, uint64_t address)
{
	struct type_home home = { module, NULL, target_symbol(target, function).value };

	return object_at(target, &home, type, address);
}

uint64_t net_private(struct target *target, uint64_t net, const char *id)
{
	struct object generic = object_get(object_at(target, NULL, "net", net), "gen");
	uint64_t index = target_variable(target, id, 4).value;

	if (!index || index > MAX_NET_ID)
		return 0;
	/* Since 4.10 the header shares the first slots, and ids are not shifted. */
	index -= !object_get(generic, "s").type;
	return object_number(object_find(generic, "ptr[#]", index)).value;
}

struct walk {
	struct target *target;
	struct buckets buckets;
	entry_visitor *visit;
	void *context;
	struct map seen;
};

static bool follow_chain(struct walk *walk, struct maybe node)
{
	struct target *target = walk->target;
	const struct buckets *buckets = &walk->buckets;

	while (node.value && !(node.value & 1)) {
		uint64_t entry = node.value - (buckets->links_entries ? 0 : buckets->link);

		if (walk->seen.count >= MAX_ENTRIES ||
		    !map_mark(target->scope, &walk->seen, entry) ||
		    (walk->seen.count % STEPS_BETWEEN_CANCEL_CHECKS == 0 &&
		     target_cancelled(target)))
			return false;
		node = target_word(target, entry + buckets->link);
		if (!node.known || !walk->visit(walk->context, entry))
			return false;
	}
	/* A marker is a bucket's number, with at most one high bit to tell listeners by. */
	return node.known && (node.value ? !(node.value >> 32) : !buckets->nulls);
}

bool buckets_walk(struct target *target, struct buckets buckets, entry_visitor *visit,
		  void *context)
{
	struct walk walk = { target, buckets, visit, context, { 0 } };
	uint64_t bad = 0;

	if (!buckets.first || !buckets.count || buckets.count > MAX_ENTRIES || !buckets.stride)
		return false;
	for (uint64_t i = 0; i < buckets.count && bad < MAX_BAD_CHAINS; i++) {
		if (i && i % STEPS_BETWEEN_CANCEL_CHECKS == 0 && target_cancelled(target))
			break;
		bad += !follow_chain(&walk,
				     target_word(target, buckets.first + i * buckets.stride));
	}
	map_clear(target->scope, &walk.seen);
	return !bad;
}
