// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tables.h"
#include "util/text.h"

struct socket_search {
	struct snapshot *snapshot;
	struct object socket;
};

/*
 * The kernel tells the program late how far it has read a ring, so there its own copy of the
 * consumer counts. A program may write anything into its index, which is no damage to the dump.
 */
static bool read_ring(struct object socket, const char *paths, bool kernel_consumes,
		      struct xsk_ring *ring)
{
	struct object queue = object_pick(socket, paths);

	if (known_zero(object_number(queue)))
		return true;

	struct maybe size = object_read(queue, "nentries");
	struct maybe producer = object_read(queue, "ring.producer");
	struct maybe consumer =
		object_read(queue, kernel_consumes ? "cached_cons cons_tail" : "ring.consumer");

	ring->size = (uint32_t)size.value;
	ring->used = (uint32_t)min_u64((uint32_t)(producer.value - consumer.value), ring->size);
	return ring->size && producer.known && consumer.known;
}

static bool add_socket(void *context, uint64_t address)
{
	struct socket_search *search = context;
	struct snapshot *snapshot = search->snapshot;
	struct object object = search->socket;

	object.address = address;

	struct maybe device = object_read(object, "dev");
	struct xdp_socket socket = {
		.address = address,
		.device = map_get(&snapshot->devices->by_address, device.value),
		.queue = (int32_t)(uint16_t)object_read(object, "queue_id").value,
		.zero_copy = object_read(object, "zc").value,
		.dropped = object_read(object, "rx_dropped").value +
			   object_read(object, "rx_queue_full").value,
	};

	if (!socket.device)
		return device.known;
	if (!read_ring(object, "rx", false, &socket.rx) ||
	    !read_ring(object, "pool.fq umem.fq", true, &socket.fill) ||
	    !read_ring(object, "tx", true, &socket.tx) ||
	    !read_ring(object, "pool.cq umem.cq", false, &socket.completion))
		return false;
	socket.holders = files_holders(snapshot, object_read(object, "sk.sk_socket").value);
	*vec_push(snapshot->target->scope, &snapshot->xdp_sockets.all) = socket;
	return true;
}

void xdp_sockets_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct table *table = &snapshot->xdp_sockets.table;

	if (!table_begin(table) || !target_symbol(target, "xsk_create").known)
		return;

	struct socket_search search = { snapshot, object_at(target, NULL, "xdp_sock", 0) };
	struct maybe link = object_offset(search.socket, "sk.__sk_common.skc_node");

	vec_each(net, &snapshot->devices->namespaces) {
		struct object head = object_get(object_at(target, NULL, "net", *net), "xdp.list");

		if (!head.type || !link.known) {
			table_lacks_types(target, table, NULL);
			return;
		}
		if (!chain_walk(target, head.address, link.value, add_socket, &search))
			table_is_damaged(target, table, "the list of AF_XDP sockets", head.address);
	}
}

const char *format_xdp_socket(struct scope *scope, const struct xdp_socket *socket)
{
	const struct xsk_ring rings[] = { socket->rx, socket->fill, socket->tx,
					  socket->completion };
	static const char *const names[] = { "rx", "fill", "tx", "completion" };
	struct lines parts = { 0 };

	for (size_t i = 0; i < COUNT_OF(rings); i++)
		if (rings[i].size)
			lines_add(scope, &parts, "%s %u of %u", names[i], rings[i].used,
				  rings[i].size);
	return scope_printf(scope, "%s; %" PRIu64 " frame%s dropped",
			    lines_join(scope, &parts, parts.count), socket->dropped,
			    plural(socket->dropped));
}
