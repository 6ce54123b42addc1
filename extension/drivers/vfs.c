// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/vfs.h"

void vfs_count(const struct reading *reading)
{
	struct target *target = reading->target;
	struct net_device *device = reading->device;

	if (!device->has_vfs)
		return;

	uint64_t parent = field_pointer(target, device->address, DEV_PARENT);
	struct object function =
		object_at(target, NULL, "pci_dev", field_container(target, parent, PCI_AS_DEVICE));

	lines_add(target->scope, &device->hardware.flags, "num_VFs=%" PRIu64,
		  object_number(object_get(function, "sriov.num_VFs")).value);
}

void vf_read(const struct reading *reading, struct object vf, uint64_t number)
{
	struct reading of_vf = *reading;

	of_vf.base = vf;
	of_vf.ring.name = scope_printf(reading->target->scope, "VF %" PRIu64, number);
	flags_read(&of_vf, reading->device->hardware.driver->vf_flags);
}

void vfs_read_array(const struct reading *reading)
{
	const char *const *rows = reading->device->hardware.driver->more_rows;
	uint64_t count = min_u64(object_number(row_find(reading, rows[1], 0)).value, MAX_VFS);

	for (uint64_t number = 0; number < count; number++)
		vf_read(reading, row_find(reading, rows[0], number), number);
}
