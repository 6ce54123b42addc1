// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define LINK_STARTED 0
#define LINK_PRESENT 1
#define LINK_NO_CARRIER 2
#define MAX_XDP_STATE 128

static void add_namespace(struct target *target, struct devices *devices, uint64_t net)
{
	struct addresses found = { 0 };

	if (!list_collect(target, field_address(target, net, NET_DEVICES), DEV_LINK,
			  MAX_DEVICES - devices->all.count, &found)) {
		devices->complete = false;
		warn(target->warnings, "the device list of struct net 0x%" PRIx64 " is damaged",
		     net);
	}
	vec_each(address, &found) {
		struct net_device *device = vec_push(target->scope, &devices->all);

		device->address = *address;
		device->name = field_chars(target, *address, DEV_NAME);
		device->namespace = field_read(target, net, NET_INODE);
		device->queue_count = field_read(target, *address, DEV_QUEUE_COUNT);
		if (!device->queue_count.value || device->queue_count.value > MAX_QUEUES)
			device->queue_count = UNKNOWN;
		device->damaged = !device->name || !*device->name || !device->queue_count.known;
		if (!device->name || !*device->name)
			device->name = "?";
	}
	scope_free(target->scope, found.items);
}

static void index_devices(struct scope *scope, struct devices *devices)
{
	for (size_t i = devices->all.count; i--;) {
		struct net_device *device = &devices->all.items[i];
		uint32_t id = intern(scope, &devices->names, device->name, strlen(device->name));

		if (id > devices->by_name.count)
			*vec_push(scope, &devices->by_name) = NULL;
		device->namesake = devices->by_name.items[id - 1];
		if (device->namesake)
			device->name_is_shared = device->namesake->name_is_shared = true;
		devices->by_name.items[id - 1] = device;
		map_put(scope, &devices->by_address, device->address, device);
	}
}

struct devices *devices_list(struct target *target)
{
	struct devices *devices = scope_new(target->scope, struct devices);
	struct maybe list = target_symbol(target, "net_namespace_list");
	struct addresses namespaces = { 0 };

	devices->complete = list_collect(target, list.value, NET_LINK, MAX_NAMESPACES, &namespaces);
	if (!devices->complete && list.known)
		warn(target->warnings, "the list of network namespaces is damaged");
	if (!namespaces.count && target_symbol(target, "init_net").known)
		*vec_push(target->scope, &namespaces) = target_symbol(target, "init_net").value;
	vec_each(net, &namespaces)
		if (!target_cancelled(target))
			add_namespace(target, devices, *net);
	/* There is always a loopback device. */
	devices->complete &= devices->all.count > 0;
	index_devices(target->scope, devices);
	return devices;
}

struct net_device *devices_named(const struct devices *devices, const char *name)
{
	uint32_t id = intern_find(&devices->names, name, strlen(name));

	return id ? devices->by_name.items[id - 1] : NULL;
}

static struct maybe state_bit(struct maybe state, unsigned bit, bool wanted)
{
	return state.known ? known((state.value >> bit & 1) == wanted) : UNKNOWN;
}

static void read_driver(struct target *target, struct net_device *device)
{
	uint64_t parent = field_pointer(target, device->address, DEV_PARENT);
	uint64_t ops = field_pointer(target, device->address, DEV_OPS);

	device->bus_address = field_string(target, parent, DEVICE_NAME);
	device->driver =
		field_string(target, field_pointer(target, parent, DEVICE_DRIVER), DRIVER_NAME);
	if (!device->driver)
		device->driver =
			field_string(target, field_pointer(target, device->address, DEV_LINK_OPS),
				     LINK_OPS_KIND);
	if (!device->driver && ops && target_symbolize(target, ops)->name) {
		/* loopback_ops, foo_netdev_ops */
		const char *symbol = target_symbolize(target, ops)->name;
		const char *end = strstr(symbol, "_netdev_ops");

		end = end ? end : strstr(symbol, "_ops");
		device->driver = scope_printf(target->scope, "%.*s",
					      end ? (int)(end - symbol) : SYMBOL_NAME_SIZE, symbol);
	}
}

static void read_lowers(struct target *target, struct net_device *device)
{
	uint64_t lists = field_address(target, device->address, DEV_LOWERS);
	uint64_t head = lists + 2 * target->word_size;

	if (!lists || !list_is_linked(target, head).value)
		return;
	list_collect(target, head, ADJACENT_LINK, MAX_PER_DEVICE, &device->lowers);
	vec_each(lower, &device->lowers)
		*lower = field_pointer(target, *lower, ADJACENT_DEV);
}

static bool has_xdp(struct target *target, uint64_t address)
{
	static const unsigned char zeros[MAX_XDP_STATE];
	const struct member *member = field_member(target, DEV_XDP);
	unsigned char state[MAX_XDP_STATE];

	return member && member->size <= sizeof(state) &&
	       target_read(target, address + member->offset, state, member->size) &&
	       memcmp(state, zeros, member->size) != 0;
}

static void read_device(struct snapshot *snapshot, struct net_device *device)
{
	struct target *target = snapshot->target;
	uint64_t address = device->address;
	struct maybe state = field_read(target, address, DEV_STATE);
	uint64_t ops = field_pointer(target, address, DEV_OPS);

	/* A registered device has both, so zeros here are a page that the dump left out. */
	device->ifindex = field_read(target, address, DEV_INDEX);
	if (!ops || !device->ifindex.value)
		state = UNKNOWN;
	device->damaged |= !state.known;
	device->up = state_bit(state, LINK_STARTED, true);
	device->present = state_bit(state, LINK_PRESENT, true);
	device->carrier = state_bit(state, LINK_NO_CARRIER, false);
	if (!known_zero(field_read(target, ops, DEV_OPS_TIMEOUT)))
		device->watchdog_period =
			clock_jiffies_to_ns(snapshot, field_read(target, address, DEV_WATCHDOG));
	device->rx_missed = field_read(target, address, DEV_RX_MISSED);
	device->rx_missed.value += field_read(target, address, DEV_RX_FIFO).value +
				   field_read(target, address, DEV_RX_OVER).value;
	device->has_xdp = has_xdp(target, address);
	read_driver(target, device);
	read_lowers(target, device);
	queues_read(snapshot, device);
	if (same_text(device->driver, "virtio_net"))
		virtio_read(target, device);
}

struct snapshot *snapshot_take(struct target *target, struct devices *devices)
{
	struct snapshot *snapshot = scope_new(target->scope, struct snapshot);

	snapshot->target = target;
	snapshot->devices = devices;
	clock_read(snapshot);
	log_read(snapshot);
	vec_each(device, &devices->all)
		if (!target_cancelled(target))
			read_device(snapshot, device);
	cpus_read(snapshot);
	napis_read(snapshot);
	irqs_read(snapshot);
	rtnl_read(snapshot);
	if (!devices->all.count)
		warn(target->warnings, "no network device could be read from this dump");
	vec_each(device, &devices->all)
		if (device->damaged)
			warn(target->warnings,
			     "%s (net_device 0x%" PRIx64 ") is damaged or not all in the dump",
			     device->name, device->address);
	return snapshot;
}

bool device_should_work(const struct net_device *device)
{
	return device->up.value && device->present.value && device->carrier.value;
}
