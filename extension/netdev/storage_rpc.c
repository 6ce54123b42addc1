// SPDX-License-Identifier: GPL-2.0-or-later
/* NFS and the other clients of sunrpc. Each rpc_xprt is a session. */
#include "netdev/storage_parts.h"
#include "util/text.h"

#define XPRT_CONNECTED 1

struct rpc_search {
	struct storage_reader *reader;
	struct object client, task, xprt, sock_xprt;
	/* From an rpc_xprt to the index of its session. */
	struct map sessions;
};

static bool is_over_sockets(struct object xprt)
{
	const char *netid = object_text(
		object_find(xprt, "address_strings[#]",
			    type_enumerator(xprt.target, xprt.type, "RPC_DISPLAY_NETID").value));

	return text_in_list(netid, "tcp tcp6 udp udp6");
}

static struct storage_session *session_of(struct rpc_search *search, uint64_t address,
					  const char *program)
{
	struct target *target = search->reader->target;
	struct storage *storage = &search->reader->snapshot->storage;
	const size_t *index = map_get(&search->sessions, address);

	if (index)
		return &storage->sessions.items[*index];

	struct object xprt = placed_at(search->xprt, address);
	struct maybe connected = object_bit(object_get(xprt, "state"), XPRT_CONNECTED);

	if (!connected.known) {
		storage_is_damaged(search->reader, address);
		return NULL;
	}

	size_t *next = scope_new(target->scope, size_t);

	*next = storage->sessions.count;
	map_put(target->scope, &search->sessions, address, next);

	struct storage_session *session =
		session_add(search->reader, xprt, starts_with(program, "nfs") ? "NFS" : program,
			    "rpc_xprt.state,stat");

	session_set_server(target, session, object_get(xprt, "addr").address);
	session->net = object_read(xprt, "xprt_net").value;
	session->name = mask_host(xprt.target->mask, object_text(object_get(xprt, "servername")));
	session->state = connected.value ? SESSION_CONNECTED : SESSION_UNCONNECTED;
	*vec_push(target->scope, &session->objects) = address;
	if (is_over_sockets(xprt))
		session_add_sock(target, session,
				 object_read(placed_at(search->sock_xprt, address), "inet").value);
	return session;
}

/*
 * A task with no rpc_rqst waits for a slot, or for the delay that the server asked for. On a busy
 * mount that takes long, so it dates nothing.
 */
static uint64_t unanswered_for(const struct snapshot *snapshot, struct object task, bool connected)
{
	uint64_t sent = object_read(task, "tk_rqstp.rq_xtime").value;

	if (!object_read(task, "tk_rqstp").value)
		return NO_TIME;
	/* Each retransmission sets rq_xtime. */
	if (connected && object_read(task, "tk_rqstp.rq_ntrans").value <= 1)
		return clock_monotonic_age(snapshot, sent);
	return clock_monotonic_age(snapshot, object_read(task, "tk_start").value);
}

static void read_client(struct rpc_search *search, struct object client)
{
	struct storage_reader *reader = search->reader;
	struct scope *scope = reader->target->scope;
	const char *program = object_text(object_pick(client, "cl_program.name cl_protname"));
	uint64_t first = object_read(client, "cl_xprt").value;

	if (!program) {
		storage_is_damaged(reader, client.address);
		return;
	}
	/* These are a server's calls back to its clients, of which some are always gone. */
	if (same_text(program, "nfs4_cb") ||
	    (same_text(program, "lockd") && object_read(client, "cl_softrtry").value) ||
	    !session_of(search, first, program))
		return;

	struct addresses tasks = storage_list(reader, object_get(client, "cl_tasks").address,
					      search->task, "tk_task");

	vec_each(address, &tasks) {
		struct object task = placed_at(search->task, *address);
		uint64_t xprt = object_read(task, "tk_xprt").value;
		struct storage_session *session = session_of(search, xprt ? xprt : first, program);

		if (!session || object_read(task, "tk_rqstp.rq_reply_bytes_recvd").value)
			continue;
		session_add_request(session, unanswered_for(reader->snapshot, task,
							    session->state == SESSION_CONNECTED));
		*vec_push(scope, &session->objects) = *address;
		/* With nconnect, a mount leads only to the first of its transports. */
		if (session->address != first)
			*vec_push(scope, &session->objects) = first;
	}
	scope_free(scope, tasks.items);
}

bool storage_read_rpc(struct storage_reader *reader)
{
	struct target *target = reader->target;
	struct object part = storage_type(reader, "sunrpc_net");
	struct rpc_search search = { reader, storage_type(reader, "rpc_clnt"),
				     storage_type(reader, "rpc_task"),
				     storage_type(reader, "rpc_xprt"),
				     .sock_xprt = storage_type(reader, "sock_xprt") };

	if (!target_symbol(target, "sunrpc_net_id").known || !storage_has(part, "all_clients") ||
	    !storage_has(search.client, "cl_clients cl_tasks cl_xprt") ||
	    !storage_has(search.task, "tk_task tk_start tk_rqstp.rq_xtime tk_rqstp.rq_ntrans") ||
	    !storage_has(search.xprt, "state addr xprt_net") ||
	    !storage_has(search.sock_xprt, "inet"))
		return false;
	vec_each(net, &reader->snapshot->devices->namespaces) {
		part.address = net_private(target, *net, "sunrpc_net_id");

		struct addresses clients =
			storage_list(reader, object_get(part, "all_clients").address, search.client,
				     "cl_clients");

		vec_each(client, &clients)
			read_client(&search, placed_at(search.client, *client));
	}
	return true;
}

uint64_t storage_nfs_object(struct target *target, uint64_t fs_info)
{
	uint64_t client =
		object_read(module_object(target, "nfs", "nfs_statfs", "nfs_server", fs_info),
			    "client")
			.value;

	return object_read(module_object(target, "sunrpc", "rpc_run_task", "rpc_clnt", client),
			   "cl_xprt")
		.value;
}
