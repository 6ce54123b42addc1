// SPDX-License-Identifier: GPL-2.0-or-later
/* One NIC with one queue each way, whose driver's structs a test declares and fills by their paths.
 */
#pragma once

#include "check.h"
#include "drivers/drivers.h"

#define DECLARE(type, members) fake_members(kernel, type, members)

/* After BOOT() and the types. `back` is the path by which `type` points to the net_device. */
struct net_device *nic_open(const char *driver, const char *type, const char *back);

/* Where a path from the private struct leads. A NULL pointer on the way gets memory. */
uint64_t nic_at(const char *path);
/* "path=number ...", for paths that all start with `prefix`. */
void nic_set(const char *prefix, const char *format, ...) PRINTF_LIKE(2);
void nic_point(const char *path, uint64_t address);

/* As a device writes: little-endian, whatever the machine is. */
void put_le(uint64_t address, size_t size, uint64_t value);
void put_be16(uint64_t address, uint16_t value);
void put_be32(uint64_t address, uint32_t value);

/* A line for each ring, "NAME OUTSTANDING DONE SKB...", and then any reason why one is missing. */
const char *nic_rings(void);
/* Gives each member that was set some extreme values. A ring is then possible, or is left out. */
void nic_damage_each_member(void);
/* Fails unless the driver reads the record, which has its prefix, in this way. */
void assert_logged(const char *driver, const char *text, enum log_kind kind, int32_t queue);
/* The flags that are set, after nic_rings(). */
const char *nic_flags(void);
