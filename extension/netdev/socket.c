// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"

#define MAX_FILES ((uint64_t)1 << 30)
#define FILES_PER_READ 512
/* A window smaller than this takes no full segment, so the sender waits. */
#define SMALLEST_USEFUL_WINDOW 536

/* The full sockets in one table of open files, which threads share. */
struct file_table {
	VEC(size_t) sockets;
};

struct socket_search {
	struct snapshot *snapshot;
	uint64_t socket_ops;
	struct map tables, protocols, positions;
};

static const char *protocol_of(struct socket_search *search, uint64_t sock)
{
	struct target *target = search->snapshot->target;
	/* struct sock starts with its struct sock_common. */
	uint64_t proto = field_pointer(target, sock, SOCK_PROTO);
	const char *name = map_get(&search->protocols, proto);

	if (!name) {
		name = field_chars(target, proto, PROTO_NAME);
		name = name ? name : "";
		map_put(target->scope, &search->protocols, proto, (void *)name);
	}
	return name;
}

static bool tcp_window_is_shut(struct target *target, uint64_t sock)
{
	struct maybe window = field_read(target, sock, TCP_WINDOW);
	uint64_t received = field_read(target, sock, TCP_RECEIVED).value;
	uint64_t edge = field_read(target, sock, TCP_WINDOW_START).value + window.value;

	return window.known && (int32_t)(edge - received) < SMALLEST_USEFUL_WINDOW &&
	       received != field_read(target, sock, TCP_COPIED).value;
}

static const struct net_device *device_of_packet(const struct snapshot *snapshot, uint64_t sock,
						 uint64_t skb)
{
	struct target *target = snapshot->target;
	uint64_t net = field_pointer(target, sock, SOCK_NET);
	uint64_t namespace = field_read(target, net, NET_INODE).value;
	uint64_t ifindex = field_read(target, skb, SKB_IIF).value;

	vec_each(device, &snapshot->devices->all)
		if (ifindex && device->ifindex.value == ifindex &&
		    device->namespace.value == namespace)
			return device;
	return NULL;
}

/* 0 if the queue is empty. */
static uint64_t oldest_packet(struct target *target, uint64_t sock)
{
	uint64_t head = field_address(target, sock, SOCK_QUEUE);
	uint64_t first = target_word(target, head).value;

	return first == head ? 0 : first;
}

static bool read_if_full(struct socket_search *search, uint64_t sock, struct full_socket *socket)
{
	struct target *target = search->snapshot->target;
	int32_t queued = (int32_t)field_read(target, sock, SOCK_QUEUED_BYTES).value;

	/* Every sock has a protocol, so this is a page that was left out or overwritten. */
	if (sock && !*protocol_of(search, sock))
		search->snapshot->sockets_damaged |= !target->live;
	if (queued <= 0)
		return false;
	*socket = (struct full_socket){
		.address = sock,
		.protocol = protocol_of(search, sock),
		.port = (uint16_t)field_read(target, sock, SOCK_PORT).value,
		.queued_bytes = (uint64_t)queued,
		.limit = field_read(target, sock, SOCK_LIMIT).value,
		.drops = drop_count(target, field_pointer(target, sock, SOCK_SPLIT_DROPS),
				    field_read(target, sock, SOCK_DROPS)),
	};
	if (starts_with(socket->protocol, "TCP"))
		return tcp_window_is_shut(target, sock);

	/* Full means no room for another packet like the first in the queue. */
	uint64_t next_size = field_read(target, oldest_packet(target, sock), SKB_TRUESIZE).value;

	return starts_with(socket->protocol, "UDP") && socket->limit &&
	       socket->queued_bytes + next_size >= socket->limit;
}

static void examine_file(struct socket_search *search, uint64_t file, struct file_table *table)
{
	struct snapshot *snapshot = search->snapshot;
	struct target *target = snapshot->target;
	struct full_socket socket;

	if (field_pointer(target, file, OPEN_FILE_OPS) != search->socket_ops)
		return;

	uint64_t holder = field_pointer(target, file, OPEN_FILE_DATA);
	uint64_t sock = field_pointer(target, holder, SOCKET_SOCK);
	size_t *position = map_get(&search->positions, sock);

	snapshot->sockets_damaged |= !field_pointer(target, holder, SOCKET_FILE) && !target->live;
	if (!position && read_if_full(search, sock, &socket)) {
		socket.device = device_of_packet(snapshot, sock, oldest_packet(target, sock));
		position = scope_new(target->scope, size_t);
		*position = snapshot->sockets.count;
		*vec_push(target->scope, &snapshot->sockets) = socket;
		map_put(target->scope, &search->positions, sock, position);
	}
	if (position)
		*vec_push(target->scope, &table->sockets) = *position;
}

static struct file_table *read_table(struct socket_search *search, uint64_t files)
{
	struct target *target = search->snapshot->target;
	struct file_table *table = scope_new(target->scope, struct file_table);
	uint64_t fdtable = field_pointer(target, files, FILES_TABLE);
	uint64_t count = min_u64(field_read(target, fdtable, FDTABLE_SIZE).value, MAX_FILES);
	uint64_t array = field_pointer(target, fdtable, FDTABLE_FILES);
	size_t word = target->word_size;

	map_put(target->scope, &search->tables, files, table);
	for (uint64_t done = 0; done < count && !target_cancelled(target); done += FILES_PER_READ) {
		unsigned char pointers[FILES_PER_READ * 8];
		size_t part = min_u64(count - done, FILES_PER_READ);

		if (!target_read(target, array + done * word, pointers, part * word))
			break;
		for (size_t i = 0; i < part; i++)
			examine_file(search, load_uint(pointers + i * word, word, target->swap),
				     table);
	}
	return table;
}

void snapshot_find_full_sockets(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct socket_search search = {
		snapshot, target_symbol(target, "socket_file_ops").value, { 0 }, { 0 }, { 0 }
	};
	struct task_entry task;

	if (snapshot->sockets_searched)
		return;
	snapshot->sockets_searched = true;
	snapshot->sockets_known = search.socket_ops && field_exists(target, FDTABLE_FILES) &&
				  field_exists(target, SOCK_QUEUED_BYTES);
	for (size_t i = 0; snapshot->sockets_known && target->ops->task(target->context, i, &task);
	     i++) {
		uint64_t files = field_pointer(target, task.address, TASK_FILES);
		struct file_table *table = map_get(&search.tables, files);

		if (!table)
			table = read_table(&search, files);
		vec_each(position, &table->sockets)
			*vec_push(target->scope, &snapshot->sockets.items[*position].readers) =
				task_read(snapshot, task.address);
		if (target_cancelled(target))
			break;
	}
}
