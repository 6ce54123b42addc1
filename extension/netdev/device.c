// SPDX-License-Identifier: GPL-2.0-or-later
#include <net/if.h>

#include "netdev/parts.h"
#include "netdev/tables.h"

#define LINK_STARTED 0
#define LINK_PRESENT 1
#define LINK_NO_CARRIER 2
#define LINK_STATE_BITS 16
#define PCI_CHANNEL_IO_FROZEN 2
#define PCI_CHANNEL_IO_PERM_FAILURE 3
/* QEMU and VMware put these on the NICs that they emulate. */
#define PCI_SUBVENDOR_ID_REDHAT_QUMRANET 0x1af4
#define PCI_VENDOR_ID_VMWARE 0x15ad
#define MAX_XDP_STATE 128
/* Generic, in the driver and offloaded; each has a program and a link. */
#define XDP_MODES ((size_t)3)
#define XDP_ENTITY_WORDS 2
#define LONGEST_WATCHDOG (3600 * NS_PER_SEC)

static struct maybe state_bit(struct maybe state, unsigned bit, bool wanted)
{
	return state.known ? known((state.value >> bit & 1) == wanted) : UNKNOWN;
}

static void read_xdp(struct target *target, struct net_device *device)
{
	static const unsigned char zeros[MAX_XDP_STATE];
	const struct member *member = field_member(target, DEV_XDP);
	uint64_t address = field_address(target, device->address, DEV_XDP);
	size_t size = member ? member->size : 0;
	unsigned char state[MAX_XDP_STATE];

	/* RHEL 8 keeps the array apart, from the first attach until the device is freed. */
	if (size == target->word_size) {
		address = target_word(target, address).value;
		size = XDP_MODES * XDP_ENTITY_WORDS * target->word_size;
	}
	device->xdp_is_known = member;
	device->has_xdp = size <= sizeof(state) && target_read(target, address, state, size) &&
			  memcmp(state, zeros, size) != 0;
}

static void read_parent(struct target *target, struct net_device *device)
{
	uint64_t parent = field_pointer(target, device->address, DEV_PARENT);

	if (!parent)
		return;
	if (known_zero(device->present)) {
		struct maybe suspended = target_enumerator(target, "RPM_SUSPENDED");

		device->runtime_suspended =
			suspended.known && known_zero(device->carrier) &&
			field_read(target, parent, DEVICE_RUNTIME_STATUS).value == suspended.value;
	}
	if (field_pointer(target, parent, DEVICE_BUS) !=
	    target_symbol(target, "pci_bus_type").value)
		return;

	uint64_t function = field_container(target, parent, PCI_AS_DEVICE);
	uint64_t error = field_read(target, function, PCI_ERROR_STATE).value;
	uint64_t vendor = field_read(target, function, PCI_SUBSYSTEM_VENDOR).value;
	struct object pci = object_at(target, NULL, "pci_dev", function);

	device->has_virtual_vendor =
		vendor == PCI_SUBVENDOR_ID_REDHAT_QUMRANET || vendor == PCI_VENDOR_ID_VMWARE;
	/* A virtual function keeps its parent where a physical one has `sriov`. */
	device->has_vfs =
		object_read(pci, "is_physfn").value && object_read(pci, "sriov.num_VFs").value;
	device->bus_error = error == PCI_CHANNEL_IO_FROZEN	   ? "frozen"
			    : error == PCI_CHANNEL_IO_PERM_FAILURE ? "failed for good"
								   : NULL;
}

/* IFF_UP and the started bit change together, under the RTNL. */
static bool state_is_possible(const struct snapshot *snapshot, const struct net_device *device,
			      uint64_t state)
{
	struct maybe flags = field_read(snapshot->target, device->address, DEV_FLAGS);

	return !(state >> LINK_STATE_BITS) &&
	       (!flags.known || snapshot->rtnl.locked.value || snapshot->target->live ||
		(flags.value & IFF_UP) == (state >> LINK_STARTED & 1));
}

static void read_device(struct snapshot *snapshot, struct net_device *device,
			uint64_t lockless_feature)
{
	struct target *target = snapshot->target;
	uint64_t address = device->address;
	struct maybe state = field_read(target, address, DEV_STATE);
	uint64_t ops = field_pointer(target, address, DEV_OPS);

	/* A registered device has both, so zeros here are a page that the dump left out. */
	if (!ops || !device->ifindex.value || !state_is_possible(snapshot, device, state.value))
		state = UNKNOWN;
	device->damaged |= !state.known;
	device->up = state_bit(state, LINK_STARTED, true);
	device->present = state_bit(state, LINK_PRESENT, true);
	device->carrier = state_bit(state, LINK_NO_CARRIER, false);
	if (!known_zero(field_read(target, ops, DEV_OPS_TIMEOUT)))
		device->watchdog_period =
			clock_jiffies_to_ns(snapshot, field_read(target, address, DEV_WATCHDOG));
	if (device->watchdog_period > LONGEST_WATCHDOG)
		device->watchdog_period = NO_TIME;
	read_xdp(target, device);
	read_parent(target, device);
	device->has_rx_handler = field_pointer(target, address, DEV_RX_HANDLER);
	/* It was a feature bit until it became a bit-field. */
	device->lltx =
		lockless_feature
			? field_read(target, address, DEV_FEATURES).value & lockless_feature
			: object_read(object_at(target, NULL, "net_device", address), "lltx").value;
	queues_read(snapshot, device);
}

struct snapshot *snapshot_take(struct target *target, struct devices *devices)
{
	struct snapshot *snapshot = scope_new(target->scope, struct snapshot);
	struct maybe lockless = target_enumerator(target, "NETIF_F_LLTX_BIT");

	snapshot->target = target;
	snapshot->devices = devices;
	clock_read(snapshot);
	log_read(snapshot);
	dump_read(snapshot);
	clock_read_offsets(snapshot);
	rtnl_read(snapshot);
	vec_each(device, &devices->all)
		if (!target_cancelled(target))
			read_device(snapshot, device,
				    lockless.known ? UINT64_C(1) << (lockless.value & 63) : 0);
	cpus_read(snapshot);
	napis_read(snapshot);
	irqs_read(snapshot);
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
