// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/sessions.h"

static const struct {
	const char *protocol;
	uint16_t port;
	/* A program makes the socket, and may keep it open after handing it to the kernel. */
	bool is_handed_over;
} kinds[] = {
	[STORAGE_RPC] = { "NFS", NFS_PORT, false }, [STORAGE_CIFS] = { "CIFS", 445, false },
	[STORAGE_ISCSI] = { "iSCSI", 3260, true },  [STORAGE_NVME] = { "NVMe/TCP", 4420, false },
	[STORAGE_NBD] = { "NBD", 10809, true },
};

struct finder {
	struct scope *scope;
	struct servers servers;
	struct address_map by_address;
	/* Connections by their struct sock, and for each endpoint the SYN that has waited longest.
	 */
	struct map by_sock, claimed;
	struct address_map connecting;
};

static void claim(struct finder *finder, struct session *session,
		  const struct connection *connection)
{
	if (!connection || !connection->socket->tcp ||
	    !same_address(&connection->peer, &session->state->server))
		return;

	const struct tcp_details *tcp = connection->socket->tcp;

	map_mark(finder->scope, &finder->claimed, (uintptr_t)connection);
	*vec_push(finder->scope, &session->connections) = connection;
	if (connection->distress &&
	    (!session->waiting || connection->waiting_for > session->waiting->waiting_for))
		session->waiting = connection;
	if (connection->socket->address == session->state->admin_sock)
		return;
	/* The handshake too sets the time of the last data. */
	if (!known_zero(tcp->bytes_received))
		session->progress_ago = min_u64(session->progress_ago, tcp->last_received);
	if (tcp->notsent && tcp->unacked && tcp->snd_wnd)
		session->progress_ago = min_u64(session->progress_ago, connection->answered_ago);
}

static struct session *add_session(struct finder *finder, const struct storage_session *state)
{
	const void **slot = address_map_slot(finder->scope, &finder->by_address, state->net,
					     &state->server, (uint8_t)state->kind);

	if (!*slot)
		*slot = *vec_push(finder->scope, &finder->servers.all) =
			scope_new(finder->scope, struct server);

	struct session *session = vec_push(finder->scope, &((struct server *)*slot)->sessions);

	*session = (struct session){ state, .progress_ago = NO_TIME };
	return session;
}

static void join(struct finder *finder, const struct storage_session *state)
{
	struct session *session = add_session(finder, state);

	vec_each(sock, &state->socks)
		claim(finder, session, map_get(&finder->by_sock, *sock));
	if (state->admin_sock)
		claim(finder, session, map_get(&finder->by_sock, state->admin_sock));
	/* A session may learn of its new socket only once that has connected. */
	if (state->state == SESSION_RECONNECTING && !session->connections.count)
		claim(finder, session,
		      address_map_get(&finder->connecting, state->net << 16 | state->port,
				      &state->server, 0));
	if (state->only_pings_for != NO_TIME)
		session->progress_ago = state->only_pings_for;
}

/* Some of the kernel's sockets have a file, which no task holds. */
static bool is_kernels(const struct inet_socket *socket)
{
	return socket->kind == SOCKET_KERNEL ||
	       (socket->kind == SOCKET_OPEN && !socket->holders.count);
}

static void join_by_port(struct finder *finder, const struct connection *connection,
			 enum storage_kind kind, const struct table *table)
{
	const struct inet_socket *socket = connection->socket;
	bool is_unread = !table->known || table->damaged;
	/* In these protocols the server has the last word. */
	bool has_asked = socket->tcp->last_sent < socket->tcp->last_received;

	if (!(is_kernels(socket) ||
	      (is_unread && kinds[kind].is_handed_over && socket->kind == SOCKET_OPEN)) ||
	    !(connection->distress || (is_unread && has_asked)))
		return;

	struct storage_session *state = scope_new(finder->scope, struct storage_session);

	*state = (struct storage_session){ .kind = kind,
					   .protocol = kinds[kind].protocol,
					   .net = socket->net,
					   .server = connection->peer,
					   .port = socket->dport,
					   .oldest_request = connection->distress
								     ? NO_TIME
								     : socket->tcp->last_sent };

	struct session *session = add_session(finder, state);

	session->is_by_port = true;
	claim(finder, session, connection);
}

static void index_connection(struct finder *finder, const struct connection *connection)
{
	const struct inet_socket *socket = connection->socket;

	map_put(finder->scope, &finder->by_sock, socket->address, (void *)connection);
	if (socket->state != SOCKET_SYN_SENT)
		return;

	const void **slot =
		address_map_slot(finder->scope, &finder->connecting,
				 socket->net << 16 | socket->dport, &connection->peer, 0);
	const struct connection *other = *slot;

	if (!other || connection->waiting_for > other->waiting_for)
		*slot = connection;
}

struct servers sessions_find(const struct host *host, const struct connections *connections)
{
	const struct storage *storage = &host->state->storage;
	struct finder finder = { .scope = host->scope };

	if (storage->sessions.count)
		vec_each(connection, &connections->all)
			if (connection->socket->tcp)
				index_connection(&finder, connection);
	/* One without a server goes over a UNIX socket. */
	vec_each(state, &storage->sessions)
		if (state->server.version)
			join(&finder, state);
	vec_each(connection, &connections->all)
		for (enum storage_kind kind = 0; kind < STORAGE_KIND_COUNT; kind++)
			if (connection->socket->dport == kinds[kind].port &&
			    connection->socket->tcp && connection->is_outgoing &&
			    !map_get(&finder.claimed, (uintptr_t)connection))
				join_by_port(&finder, connection, kind, &storage->tables[kind]);
	map_clear(host->scope, &finder.by_sock);
	return finder.servers;
}
