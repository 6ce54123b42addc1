// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

#include "target/object.h"
#include "util/text.h"

#define NETDEV_ALIGN 32
#define ELEMENTS 8
#define LEAST_MEMORY 16384

static struct target target;
static struct snapshot snapshot;
static struct object private;
static struct {
	struct object *items;
	size_t count, capacity;
} members_set;

struct net_device *nic_open(const char *driver, const char *type, const char *back)
{
	struct warnings *warnings = scope_new(&kernel->scope, struct warnings);
	size_t offset = (fake_sizeof(kernel, "net_device") + NETDEV_ALIGN - 1) / NETDEV_ALIGN *
			NETDEV_ALIGN;
	uint64_t address = fake_alloc(kernel, offset + fake_sizeof(kernel, type), NETDEV_ALIGN);

	warnings->scope = &kernel->scope;
	target = fake_target(kernel);
	target_init(&target, &kernel->scope, warnings);
	snapshot = (struct snapshot){ .target = &target,
				      .hz = known(100),
				      .jiffies = known(100000),
				      .devices = scope_new(&kernel->scope, struct devices) };
	*vec_push(&kernel->scope, &snapshot.devices->all) =
		(struct net_device){ .address = address,
				     .driver = driver,
				     .up = known(1),
				     .present = known(1),
				     .queue_count = known(1) };
	private = object_at(&target, NULL, type, address + offset);
	memset(&members_set, 0, sizeof(members_set));
	if (back)
		nic_point(back, address);
	return snapshot.devices->all.items;
}

static void give_memory(struct object object)
{
	if (!object.type || object.type->shape.kind != SHAPE_POINTER || object_number(object).value)
		return;

	struct object element = object_element(object, 0);

	fake_put(
		kernel, object.address, object.type->shape.size,
		fake_alloc(kernel, max_u64(LEAST_MEMORY, ELEMENTS * element.type->shape.size), 64));
}

static struct object reach(const char *path)
{
	for (size_t at = 0; path[at += strcspn(path + at, ".[")]; at++)
		give_memory(object_get(private, text_of("%.*s", (int)at, path)));

	struct object object = object_get(private, path);

	if (!object.type)
		fail_msg("no %s", path);
	return object;
}

uint64_t nic_at(const char *path)
{
	give_memory(reach(path));
	return object_location(reach(path));
}

void nic_point(const char *path, uint64_t address)
{
	struct object object = reach(path);

	*vec_push(&kernel->scope, &members_set) = object;
	fake_put(kernel, object.address, object.type ? object.type->shape.size : 0, address);
}

void nic_set(const char *prefix, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	char *rest = scope_vprintf(&kernel->scope, format, args);

	va_end(args);
	while (rest) {
		char *value = strsep(&rest, " ");
		const char *path = strsep(&value, "=");

		nic_point(text_of("%s%s", prefix, path), strtoull(value, NULL, 0));
	}
}

void put_le(uint64_t address, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		*fake_bytes(kernel, address + i) = (unsigned char)(value >> 8 * i);
}

void put_be16(uint64_t address, uint16_t value)
{
	put_le(address, 2, __builtin_bswap16(value));
}

void put_be32(uint64_t address, uint32_t value)
{
	put_le(address, 4, __builtin_bswap32(value));
}

static void add_skb(void *context, uint64_t skb, uint64_t age)
{
	const char **text = context;

	*text = text_of("%s %" PRIu64 "%s%s", *text, skb, age == NO_TIME ? "" : "@",
			age == NO_TIME ? "" : format_number(known(age / NS_PER_SEC)).text);
}

const char *nic_rings(void)
{
	struct net_device *device = snapshot.devices->all.items;
	const char *text = "";

	device->hardware = (struct hardware){ 0 };
	drivers_read(&snapshot);
	vec_each(ring, &device->hardware.rings) {
		text = text_of("%s%s %s %s", text, ring->name,
			       format_number(ring->outstanding).text,
			       format_number(ring->done).text);
		ring_each_skb(&snapshot, device, ring, add_skb, &text);
		text = text_of("%s\n", text);
		/* Under the sanitizers, for any slot. */
		ring_descriptors(ring, 2, ring->size);
		ring_completions(ring, 2, ring->size);
	}
	return text_of("%s%s", text,
		       device->hardware.rings_problem ? device->hardware.rings_problem : "");
}

const char *nic_flags(void)
{
	return lines_join(&kernel->scope, &snapshot.devices->all.items->hardware.flags, 99);
}

void assert_logged(const char *driver, const char *text, enum log_kind kind, int32_t queue)
{
	int32_t named = NO_INDEX;
	enum log_kind found =
		driver_log_kind(&(struct net_device){ .driver = driver }, text, &named);

	assert_string_equal(text_of("%s: %d %d", text, found, named),
			    text_of("%s: %d %d", text, kind, queue));
}

void nic_damage_each_member(void)
{
	static const uint64_t values[] = { 0, 1, 0x7fff, 0x80000000, UINT64_MAX };

	vec_each(member, &members_set) {
		uint64_t before = object_number(*member).value;

		for (size_t i = 0; i < COUNT_OF(values); i++) {
			fake_put(kernel, member->address, member->type->shape.size, values[i]);
			snapshot.devices->all.items->hardware = (struct hardware){ 0 };
			drivers_read(&snapshot);
			vec_each(ring, &snapshot.devices->all.items->hardware.rings) {
				const char *skbs = "";

				assert_true(ring->size && ring->outstanding.value <= ring->size);
				assert_true(!ring->outstanding.known ||
					    ring->done.value <= ring->outstanding.value);
				ring_each_skb(&snapshot, snapshot.devices->all.items, ring, add_skb,
					      &skbs);
				ring_descriptors(ring, 2, 2);
				ring_completions(ring, 2, 2);
			}
		}
		fake_put(kernel, member->address, member->type->shape.size, before);
	}
}
