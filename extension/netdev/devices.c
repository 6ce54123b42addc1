// SPDX-License-Identifier: GPL-2.0-or-later
/* Which devices there are, what each is, and how they are stacked and paired. */
#include "netdev/snapshot.h"
#include "util/text.h"

#define LOOPBACK_IFINDEX 1
#define NETDEV_ALIGN 32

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

static void read_identity(struct target *target, struct net_device *device)
{
	device->name = field_chars(target, device->address, DEV_NAME);
	device->namespace = field_read(target, device->net, NET_INODE);
	device->ifindex = field_read(target, device->address, DEV_INDEX);
	device->queue_count = field_read(target, device->address, DEV_QUEUE_COUNT);
	if (!device->queue_count.value || device->queue_count.value > MAX_QUEUES)
		device->queue_count = UNKNOWN;
	device->damaged = !device->name || !*device->name || !device->queue_count.known;
	if (!device->name || !*device->name)
		device->name = "?";
	device->is_loopback =
		device->ifindex.value == LOOPBACK_IFINDEX || same_text(device->name, "lo");
	read_driver(target, device);
}

static void add_namespace(struct target *target, struct devices *devices, uint64_t net)
{
	struct addresses found = { 0 };
	bool whole = list_collect(target, field_address(target, net, NET_DEVICES), DEV_LINK,
				  MAX_DEVICES - devices->all.count, &found);
	bool has_loopback = false;

	vec_each(address, &found) {
		struct net_device *device = vec_push(target->scope, &devices->all);

		device->address = *address;
		device->net = net;
		read_identity(target, device);
		has_loopback |= device->is_loopback;
	}
	scope_free(target->scope, found.items);
	/* A namespace is on the list only while it has its loopback device. */
	if (whole && has_loopback)
		return;
	devices->complete = false;
	warn(target->warnings, "the device list of struct net 0x%" PRIx64 " is damaged%s", net,
	     whole ? ": it has no loopback device" : "");
}

void devices_index(struct scope *scope, struct devices *devices)
{
	for (size_t i = devices->all.count; i--;) {
		struct net_device *device = &devices->all.items[i];
		uint32_t id = intern(scope, &devices->names, device->name, strlen(device->name));

		if (id > devices->by_name.count)
			*vec_push(scope, &devices->by_name) = NULL;
		device->next_same_name = devices->by_name.items[id - 1];
		if (device->next_same_name)
			device->name_is_shared = device->next_same_name->name_is_shared = true;
		devices->by_name.items[id - 1] = device;
		map_put(scope, &devices->by_address, device->address, device);
	}
}

enum direction {
	UPPERS,
	LOWERS
};

/* The netdev_adjacent structs on one of the device's two lists. */
static struct addresses adjacent(struct target *target, struct net_device *device,
				 enum direction direction)
{
	uint64_t lists = field_address(target, device->address, DEV_LOWERS);
	uint64_t head = lists + (direction == LOWERS ? 2 * target->word_size : 0);
	struct addresses links = { 0 };

	if (lists && !known_zero(list_is_linked(target, head)))
		device->damaged |=
			!list_collect(target, head, ADJACENT_LINK, MAX_PER_DEVICE, &links) &&
			field_exists(target, ADJACENT_LINK);
	return links;
}

static void link_lowers(struct target *target, struct devices *devices, struct net_device *device)
{
	struct addresses links = adjacent(target, device, LOWERS);

	vec_each(link, &links) {
		struct net_device *lower =
			map_get(&devices->by_address, field_pointer(target, *link, ADJACENT_DEV));

		/* One that is being unregistered leaves its namespace's list first. */
		if (!lower || lower == device)
			continue;
		*vec_push(target->scope, &device->lowers) = lower;
		*vec_push(target->scope, &lower->uppers) = device;
	}
	scope_free(target->scope, links.items);
}

/* The kernel keeps each link at both ends, so a list that has lost a port shows from below. */
static void check_uppers(struct target *target, struct devices *devices, struct net_device *device)
{
	struct addresses links = adjacent(target, device, UPPERS);
	struct map linked = { 0 };

	vec_each(upper, &device->uppers)
		map_mark(target->scope, &linked, (*upper)->address);
	vec_each(link, &links) {
		struct net_device *upper =
			map_get(&devices->by_address, field_pointer(target, *link, ADJACENT_DEV));

		if (upper && !map_get(&linked, upper->address))
			upper->damaged = true;
	}
	map_clear(target->scope, &linked);
	scope_free(target->scope, links.items);
}

uint64_t device_private(struct target *target, const struct net_device *device)
{
	size_t size = target_type_size(target, "net_device");

	return size ? device->address + (size + NETDEV_ALIGN - 1) / NETDEV_ALIGN * NETDEV_ALIGN : 0;
}

/* The private data of these drivers begins with the peer, so their types are not needed. */
static uint64_t claimed_peer(struct target *target, const struct net_device *device)
{
	return text_in_list(device->driver, "veth netkit vxcan")
		       ? target_word(target, device_private(target, device)).value
		       : 0;
}

static void link_peer(struct target *target, struct devices *devices, struct net_device *device)
{
	struct net_device *peer = map_get(&devices->by_address, claimed_peer(target, device));

	if (peer && peer != device && claimed_peer(target, peer) == device->address)
		device->peer = peer;
}

static bool is_noqueue(struct target *target, const struct net_device *device)
{
	if (device->bus_address)
		return false;

	uint64_t queue = field_pointer(target, device->address, DEV_QUEUES);
	uint64_t ops = field_pointer(target, field_pointer(target, queue, TXQ_QDISC), QDISC_OPS);
	const char *kind = field_chars(target, ops, QDISC_KIND);

	/* Every device that is down has noop. */
	if (same_text(kind, "noop"))
		return device->is_loopback || device->peer || device->lowers.count;
	return same_text(kind, "noqueue");
}

static void link_internal_ports(struct scope *scope, struct devices *devices,
				struct net_device *datapath)
{
	if (!same_text(datapath->driver, "openvswitch") || !datapath->lowers.count)
		return;
	vec_each(port, &devices->all)
		if (port != datapath && port->net == datapath->net &&
		    same_text(port->driver, "openvswitch"))
			*vec_push(scope, &datapath->internal_ports) = port;
}

struct devices *devices_list(struct target *target)
{
	struct devices *devices = scope_new(target->scope, struct devices);
	struct maybe list = target_symbol(target, "net_namespace_list");
	struct addresses namespaces = { 0 };
	bool lists_host = false;

	devices->host_net = target_symbol(target, "init_net").value;
	devices->host_netns = field_read(target, devices->host_net, NET_INODE);
	devices->complete = list_collect(target, list.value, NET_LINK, MAX_NAMESPACES, &namespaces);
	vec_each(net, &namespaces)
		lists_host |= *net == devices->host_net;
	if (!lists_host && devices->host_net) {
		*vec_push(target->scope, &namespaces) = devices->host_net;
		devices->complete = false;
	}
	devices->complete &= namespaces.count > 0;
	if (!devices->complete && list.known)
		warn(target->warnings, "the list of network namespaces is damaged");
	vec_each(net, &namespaces)
		if (!target_cancelled(target))
			add_namespace(target, devices, *net);
	devices->namespaces = namespaces;
	devices_index(target->scope, devices);
	vec_each(device, &devices->all) {
		if (target_cancelled(target))
			break;
		link_lowers(target, devices, device);
		link_peer(target, devices, device);
		link_internal_ports(target->scope, devices, device);
		device->is_noqueue = is_noqueue(target, device);
	}
	vec_each(device, &devices->all)
		if (!target_cancelled(target))
			check_uppers(target, devices, device);
	return devices;
}

struct net_device *devices_named(const struct devices *devices, const char *name)
{
	uint32_t id = intern_find(&devices->names, name, strlen(name));

	return id ? devices->by_name.items[id - 1] : NULL;
}

struct device_list device_and_uppers(struct scope *scope, const struct net_device *device)
{
	struct device_list list = { 0 };
	struct map seen = { 0 };

	map_mark(scope, &seen, (uintptr_t)device);
	*vec_push(scope, &list) = device;
	for (size_t i = 0; i < list.count; i++) {
		const struct net_device *below = list.items[i];

		vec_each(upper, &below->uppers)
			if (map_mark(scope, &seen, (uintptr_t)*upper))
				*vec_push(scope, &list) = *upper;
		vec_each(port, &below->internal_ports)
			if (map_mark(scope, &seen, (uintptr_t)*port))
				*vec_push(scope, &list) = *port;
	}
	map_clear(scope, &seen);
	return list;
}

bool device_list_has(const struct device_list *list, const struct net_device *device)
{
	vec_each(each, list)
		if (*each == device)
			return true;
	return false;
}

struct maybe netns_inode(const struct devices *devices, uint64_t net)
{
	vec_each(device, &devices->all)
		if (device->net == net)
			return device->namespace;
	return UNKNOWN;
}
