// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tables.h"

#define MODULE "nfnetlink_queue"
#define FUNCTION "nfqnl_enqueue_packet"
#define NETLINK_NETFILTER 12
#define FAMILY_NETLINK 16
#define NFQA_CFG_F_FAIL_OPEN 1

struct queue_search {
	struct snapshot *snapshot;
	struct object instance;
	uint64_t net;
};

static bool add_queue(void *context, uint64_t address)
{
	struct queue_search *search = context;
	struct target *target = search->snapshot->target;
	struct object instance = search->instance;

	instance.address = address;
	if (!object_read(instance, "queue_list.next").value)
		return false;
	*vec_push(target->scope, &search->snapshot->nfqueues.all) = (struct nfqueue){
		.address = address,
		.net = search->net,
		.netns = field_read(target, search->net, NET_INODE),
		.number = (uint32_t)object_read(instance, "queue_num").value,
		.portid = (uint32_t)object_read(instance, "peer_portid").value,
		.queued = (uint32_t)object_read(instance, "queue_total").value,
		.most = (uint32_t)object_read(instance, "queue_maxlen").value,
		.dropped = (uint32_t)object_read(instance, "queue_dropped").value,
		.user_dropped = (uint32_t)object_read(instance, "queue_user_dropped").value,
		.fails_open = object_read(instance, "flags").value & NFQA_CFG_F_FAIL_OPEN,
	};
	return true;
}

static void match_socket(struct snapshot *snapshot, uint64_t socket)
{
	struct target *target = snapshot->target;
	uint64_t sock = field_pointer(target, socket, SOCKET_SOCK);

	if (field_read(target, sock, SOCK_FAMILY).value != FAMILY_NETLINK)
		return;

	struct object netlink = object_at(target, NULL, "netlink_sock", sock);
	struct maybe portid = object_read(netlink, "portid");
	/* A bit-field in older kernels, which an old gdb cannot place. */
	struct maybe protocol = object_read(netlink, "sk.sk_protocol");

	if (!portid.known || (protocol.known && protocol.value != NETLINK_NETFILTER))
		return;
	vec_each(queue, &snapshot->nfqueues.all) {
		if (queue->portid != portid.value ||
		    queue->net != field_pointer(target, sock, SOCK_NET))
			continue;
		queue->holders = files_holders(snapshot, socket);
		if (!protocol.known)
			continue;
		queue->socket = sock;
		queue->unread = field_read(target, sock, SOCK_RMEM);
		queue->rcvbuf = field_read(target, sock, SOCK_RCVBUF);
	}
}

void nfqueues_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct table *table = &snapshot->nfqueues.table;
	struct queue_search search = { .snapshot = snapshot };

	if (!table_begin(table) || !target_symbol(target, FUNCTION).known)
		return;
	search.instance = module_object(target, MODULE, FUNCTION, "nfqnl_instance", 0);

	struct object part = module_object(target, MODULE, FUNCTION, "nfnl_queue_net", 0);

	if (!search.instance.type || !part.type ||
	    !target_symbol(target, "nfnl_queue_net_id").known) {
		table_lacks_types(target, table, MODULE);
		return;
	}
	vec_each(net, &snapshot->devices->namespaces) {
		part.address = net_private(target, *net, "nfnl_queue_net_id");
		search.net = *net;

		struct object heads = object_get(part, "instance_table");
		struct buckets buckets = { heads.address, object_count(heads), target->word_size,
					   .link = object_offset(search.instance, "hlist").value };

		if (!buckets_walk(target, buckets, add_queue, &search))
			table_is_damaged(target, table, "the table of NFQUEUEs", heads.address);
	}
	if (!snapshot->nfqueues.all.count)
		return;
	files_read(snapshot);
	vec_each(socket, &snapshot->files.sockets)
		match_socket(snapshot, *socket);
}
