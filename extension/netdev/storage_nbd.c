// SPDX-License-Identifier: GPL-2.0-or-later
/* Network block devices. Each one that is configured is a session. */
#include "netdev/irq_tree.h"
#include "netdev/storage_parts.h"

#define NBD_RT_TIMEDOUT (1 << 0)
#define NBD_RT_DISCONNECT_REQUESTED (1 << 1)
#define NBD_RT_DISCONNECTED (1 << 2)

static void read_device(struct storage_reader *reader, struct object device)
{
	struct object config = object_get(device, "config");
	struct maybe count = object_read(config, "num_connections");
	uint64_t flags = object_read(config, "runtime_flags").value;
	size_t alive = 0;

	if (known_zero(object_number(config)) || known_zero(count))
		return;
	if (!count.known || count.value > MAX_QUEUES) {
		storage_is_damaged(reader, device.address);
		return;
	}
	/* Its user has disconnected it. */
	if ((flags & NBD_RT_DISCONNECT_REQUESTED) ||
	    ((flags & NBD_RT_DISCONNECTED) && !(flags & NBD_RT_TIMEDOUT)))
		return;

	struct storage_session *session =
		session_add(reader, config, "NBD", "nbd_config.runtime_flags,live_connections");

	for (uint64_t i = 0; i < count.value; i++) {
		struct object connection = object_find(config, "socks[#]", i);
		struct maybe dead = object_read(connection, "dead");

		if (!dead.known)
			storage_is_damaged(reader, device.address);
		alive += !dead.value;
		session_add_sock(reader->target, session, object_read(connection, "sock.sk").value);
	}
	if (!alive)
		session->state = SESSION_DEAD;
	session_add_disk(reader->target, session, object_read(device, "disk.queue").value);
	session_add_tags(reader, session, object_get(device, "tag_set").address);
}

bool storage_read_nbd(struct storage_reader *reader)
{
	struct target *target = reader->target;
	struct object device = storage_type(reader, "nbd_device");
	struct object tree = object_get(
		object_at(target, NULL, "idr", target_symbol(target, "nbd_index_idr").value),
		"idr_rt");
	struct addresses devices = { 0 };

	if (!tree.address ||
	    !storage_has(device, "tag_set config.num_connections config.socks[0].dead"))
		return false;
	if (!radix_tree_collect(target, tree.address, &devices))
		storage_is_damaged(reader, tree.address);
	vec_each(address, &devices)
		if (!target_cancelled(target))
			read_device(reader, placed_at(device, *address));
	return true;
}
