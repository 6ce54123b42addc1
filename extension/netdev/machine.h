// SPDX-License-Identifier: GPL-2.0-or-later
/* What a hardware vendor asks first about a machine and a NIC. What is not known is NULL. */
#pragma once

#include "netdev/snapshot.h"

/* As the kernel's "Hardware name:" line has it. It holds no serial number. */
const char *machine_model(struct target *target);
/* "not tainted", or the letters and the number of /proc/sys/kernel/tainted. */
const char *machine_taint(struct target *target);

struct nic_identity {
	/* "8086:100e, subsystem 1af4:1100, revision 03", of the function that it is or sits on. */
	const char *pci_ids, *pci_address;
	/* Of its driver's module. */
	const char *module, *version, *srcversion, *taint;
};

struct nic_identity nic_identify(struct target *target, const struct net_device *device);
