// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define LINK_STARTED 0
#define LINK_PRESENT 1
#define LINK_NO_CARRIER 2
#define MAX_XDP_STATE 128

static struct maybe state_bit(struct maybe state, unsigned bit, bool wanted)
{
	return state.known ? known((state.value >> bit & 1) == wanted) : UNKNOWN;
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
