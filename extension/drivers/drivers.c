// SPDX-License-Identifier: GPL-2.0-or-later
/* From a net_device to its driver's private struct, and what that says of the whole device. */
#include "drivers/drivers.h"

#include "drivers/ring.h"
#include "drivers/table.h"
#include "drivers/vfs.h"
#include "util/text.h"

#define NETDEV_ALIGN 32

static struct object net_device_of(const struct reading *reading)
{
	return object_at(reading->target, NULL, "net_device", reading->device->address);
}

static uint64_t private_area(const struct reading *reading)
{
	struct object device = net_device_of(reading), member = object_get(device, "priv");

	if (member.type || !device.type)
		return member.address;
	return device.address +
	       (device.type->shape.size + NETDEV_ALIGN - 1) / NETDEV_ALIGN * NETDEV_ALIGN;
}

/* A format takes the numbers in turn with %d or %x. "%4:8d" takes 8 bits, from bit 4 on. */
static const char *format_version(const struct reading *reading, const char *row,
				  const char *format)
{
	struct scope *scope = reading->target->scope;
	const char *text = "";

	for (; *format; format++) {
		if (*format != '%') {
			text = scope_printf(scope, "%s%c", text, *format);
			continue;
		}

		struct maybe number = object_number(row_find(reading, row, 0));
		char *end;
		unsigned long shift = strtoul(format + 1, &end, 10);

		if (!number.known)
			return NULL;
		if (*end == ':')
			number.value = number.value >> shift &
				       ((UINT64_C(1) << strtoul(end + 1, &end, 10)) - 1);
		format = end;
		text = scope_printf(scope, *format == 'x' ? "%s%02" PRIx64 : "%s%" PRIu64, text,
				    number.value);
		row = row_next_term(row) ? row_next_term(row) : row;
	}
	return text;
}

static void read_state(const struct reading *reading)
{
	struct hardware *hardware = &reading->device->hardware;
	const struct driver *driver = hardware->driver;
	const char *firmware =
		driver->firmware_format
			? format_version(reading, driver->firmware, driver->firmware_format)
			: object_text(row_find(reading, driver->firmware, 0));

	flags_read(reading, driver->flags);
	hardware->pause_frames = row_sum(reading, driver->pause_frames);
	if (driver->rx_missed)
		hardware->rx_missed = row_sum(reading, driver->rx_missed);
	hardware->firmware = firmware && *firmware ? firmware : NULL;
	vfs_count(reading);
	if (driver->read_more)
		driver->read_more(reading);
}

static void read_rings(struct reading reading, const struct ring_layout *layout)
{
	uint64_t count = layout->count ? layout->count : reading.device->queue_count.value;

	reading.layout = layout;
	if (layout->for_xdp && !reading.device->has_xdp)
		return;
	if (layout->rows[ROW_COUNT])
		count = layout->for_xdp ? row_maybe(&reading, ROW_COUNT, 0).value
					: row_number(&reading, ROW_COUNT, 0);
	if (reading.missing || reading.damaged || count > MAX_QUEUES) {
		rings_fail(&reading);
		return;
	}
	for (uint32_t queue = 0; queue < count && !target_cancelled(reading.target); queue++)
		ring_read(&reading, layout, queue);
}

static bool find_private(struct reading *reading, const struct type_home *home)
{
	const struct driver *driver = reading->device->hardware.driver;
	uint64_t address = private_area(reading);

	if (driver->outer_type) {
		struct type_home outer_home = { home->module, NULL, home->code };
		struct object outer =
			object_at(reading->target, &outer_home, driver->outer_type, address);

		if (outer.type && driver->points_to_outer)
			outer.address = target_word(reading->target, address).value;
		if (outer.type)
			address = object_location(object_get(outer, driver->outer_path));
	}
	reading->base = reading->private = object_at(reading->target, home, driver->type, address);
	return reading->private.type;
}

/* Debug info of another build gives other offsets, and would make every value a guess. */
static bool points_back(struct reading *reading)
{
	struct hardware *hardware = &reading->device->hardware;
	struct object netdev = row_find(reading, hardware->driver->netdev, 0);

	if (object_number(netdev).value == reading->device->address)
		return true;
	for (uint64_t i = 0; i < object_count(netdev); i++)
		if (object_number(object_element(netdev, i)).value == reading->device->address)
			return true;
	if (!netdev.type)
		reading->missing = hardware->driver->netdev;
	rings_fail(reading);
	return false;
}

static void read_memory(struct reading *reading)
{
	struct net_device *device = reading->device;
	struct hardware *hardware = &device->hardware;
	const struct driver *driver = hardware->driver;
	uint64_t xmit =
		object_number(object_get(net_device_of(reading), "netdev_ops.ndo_start_xmit"))
			.value;
	const struct symbol *symbol = target_symbolize(reading->target, xmit);

	if (driver->xmit && symbol->name && !symbol->offset &&
	    !text_in_list(symbol->name, driver->xmit))
		return;
	hardware->traits = driver->traits;
	if (!find_private(reading, &(struct type_home){ driver->module, driver->marker, xmit }))
		hardware->rings_problem =
			scope_printf(reading->target->scope,
				     "`mod -s %s` loads the types of its rings", driver->module);
	if (driver->read) {
		driver->read(reading);
		return;
	}
	if (!reading->private.type || !points_back(reading))
		return;
	read_state(reading);
	/* Closing a device frees its rings. */
	for (size_t i = 0; device->up.value && i < COUNT_OF(driver->layouts); i++)
		if (driver->layouts[i])
			read_rings(*reading, driver->layouts[i]);
}

/* Most drivers leave net_device.stats alone, so only a count above 0 says anything. */
static struct maybe missed_by_netdev(const struct reading *reading)
{
	struct maybe missed = row_sum(reading, "stats.rx_missed_errors,stats.rx_fifo_errors,"
					       "stats.rx_over_errors");

	return missed.value ? missed : UNKNOWN;
}

void drivers_read(struct snapshot *snapshot)
{
	const char *name = NULL;
	const struct driver *driver = NULL;

	vec_each(device, &snapshot->devices->all) {
		struct reading reading = { .snapshot = snapshot,
					   .target = snapshot->target,
					   .device = device };

		if (target_cancelled(snapshot->target))
			return;
		if (!same_text(name, device->driver))
			driver = driver_of(device);
		name = device->driver;
		device->hardware.driver = driver;
		if (device->bus_address || device->napis.count) {
			reading.base = net_device_of(&reading);
			device->hardware.rx_missed = missed_by_netdev(&reading);
		}
		if (driver && !driver->type)
			device->hardware.traits = driver->traits;
		else if (driver && (!driver->has_rings || driver->has_rings(device)))
			read_memory(&reading);
	}
}
