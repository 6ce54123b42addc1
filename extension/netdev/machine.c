// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/machine.h"

#include "netdev/tables.h"

#define MAX_MODEL 128
/* A virtio device sits on its PCI function. */
#define MAX_STEPS_TO_PCI 2

const char *machine_model(struct target *target)
{
	const char *model = target_string(
		target, target_symbol(target, "dump_stack_arch_desc_str").value, MAX_MODEL);

	return model && *model ? model : NULL;
}

/* The bits are fixed for the sake of tools. */
static const char *format_taint(struct scope *scope, struct maybe bits)
{
	static const char letters[] = "PFSRMBUDAWCIOELKXTNJ";
	const char *set = "";

	if (!bits.value)
		return bits.known ? "not tainted" : NULL;
	for (size_t bit = 0; letters[bit]; bit++)
		if (bits.value >> bit & 1)
			set = scope_printf(scope, "%s%c", set, letters[bit]);
	return scope_printf(scope, "%s%s(%" PRIu64 ")", set, *set ? " " : "", bits.value);
}

const char *machine_taint(struct target *target)
{
	return format_taint(target->scope,
			    target_variable(target, "tainted_mask", target->word_size));
}

static void read_pci(struct target *target, uint64_t parent, struct nic_identity *identity)
{
	const uint64_t pci_bus = target_symbol(target, "pci_bus_type").value;

	for (unsigned step = 1; pci_bus && field_pointer(target, parent, DEVICE_BUS) != pci_bus;
	     step++) {
		if (step == MAX_STEPS_TO_PCI)
			return;
		parent = object_read(object_at(target, NULL, "device", parent), "parent").value;
	}

	struct object pci =
		object_at(target, NULL, "pci_dev", field_container(target, parent, PCI_AS_DEVICE));

	if (!pci_bus || !object_read(pci, "vendor").known)
		return;
	identity->pci_address = field_string(target, parent, DEVICE_NAME);
	identity->pci_ids = scope_printf(
		target->scope,
		"%04" PRIx64 ":%04" PRIx64 ", subsystem %04" PRIx64 ":%04" PRIx64
		", revision %02" PRIx64,
		object_read(pci, "vendor").value, object_read(pci, "device").value,
		object_read(pci, "subsystem_vendor").value,
		object_read(pci, "subsystem_device").value, object_read(pci, "revision").value);
}

struct nic_identity nic_identify(struct target *target, const struct net_device *device)
{
	const uint64_t parent = field_pointer(target, device->address, DEV_PARENT);
	/* A driver that is built in has no module. */
	struct object module =
		object_get(object_at(target, NULL, "device", parent), "driver.owner");
	struct nic_identity identity = {
		.module = object_text(object_get(module, "name")),
		.version = object_text(object_get(module, "version")),
		.srcversion = object_text(object_get(module, "srcversion")),
		.taint = format_taint(target->scope, object_read(module, "taints")),
	};

	read_pci(target, parent, &identity);
	return identity;
}
