// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "netdev/parts.h"

/* In both shared rings the index follows 16 bits of flags: the virtio standard fixes that. */
#define RING_INDEX_OFFSET 2

static bool read_ring(struct target *target, uint64_t vq, struct virtio_ring *ring)
{
	uint64_t vring = field_address(target, vq, VQ_VRING);
	uint64_t avail = field_pointer(target, vring, VRING_AVAIL);
	uint64_t used = field_pointer(target, vring, VRING_USED);
	struct maybe offered = target_uint(target, avail + RING_INDEX_OFFSET, 2);
	struct maybe finished = target_uint(target, used + RING_INDEX_OFFSET, 2);
	struct maybe reaped = field_read(target, vq, VQ_LAST_USED);

	/* A packed ring has no indexes to compare. */
	if (field_read(target, vq, VQ_LAYOUT).value)
		return false;
	*ring = (struct virtio_ring){
		.address = vq,
		.name = field_string(target, vq, VQ_NAME),
		.size = (uint16_t)field_read(target, vring, VRING_SIZE).value,
		.free = (uint16_t)field_read(target, vq, VQ_FREE).value,
		.offered = (uint16_t)offered.value,
		.used = (uint16_t)finished.value,
		.reaped = (uint16_t)reaped.value,
	};
	/* Indexes that no ring of this size can have are damage, or in the other byte order. */
	return ring->name && offered.known && finished.known && reaped.known &&
	       (uint16_t)(ring->offered - ring->used) <= ring->size &&
	       (uint16_t)(ring->used - ring->reaped) <= ring->size;
}

void virtio_read(struct target *target, struct net_device *device)
{
	uint64_t parent = field_pointer(target, device->address, DEV_PARENT);
	uint64_t virtio = field_container(target, parent, VIRTIO_DEVICE);
	struct addresses queues = { 0 };
	struct virtio_ring read;

	list_collect(target, field_address(target, virtio, VIRTIO_QUEUES), VQ_LINK, MAX_PER_DEVICE,
		     &queues);
	vec_each(vq, &queues)
		if (read_ring(target, *vq, &read))
			*vec_push(target->scope, &device->rings) = read;
	vec_each(ring, &device->rings) {
		if (!starts_with(ring->name, "output."))
			continue;

		unsigned long index = strtoul(ring->name + strlen("output."), NULL, 10);

		if (index < device->queues.count)
			device->queues.items[index].ring = ring;
	}
}
