// SPDX-License-Identifier: GPL-2.0-or-later
/* What a physical function's driver has noted about its virtual functions. */
#pragma once

#include "drivers/rows.h"

#define MAX_VFS 1024

/* Adds how many the PCI core has, if the device has any. */
void vfs_count(const struct reading *reading);
/* Adds those of the driver's `vf_flags` that are set. */
void vf_read(const struct reading *reading, struct object vf, uint64_t number);
/* Can be a driver's `read_more`, if its `more_rows` are a VF in an array and the array's length. */
void vfs_read_array(const struct reading *reading);
