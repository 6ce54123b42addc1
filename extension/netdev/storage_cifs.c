// SPDX-License-Identifier: GPL-2.0-or-later
/* SMB mounts. Each TCP_Server_Info is a session. */
#include "netdev/storage_parts.h"

#define MID_REQUEST_SUBMITTED 2

#define SMB2_LOCK 0x0a
#define SMB2_CHANGE_NOTIFY 0x0f
#define SMB_COM_LOCKING_ANDX 0x24
#define SMB_COM_NT_TRANSACT 0xa0

/* The reply to a lock or to a watch on a folder comes when there is something to say. */
static bool may_wait_for_ever(struct object mid)
{
	/* It is little-endian, and no command needs the second byte. */
	uint64_t command = target_uint(mid.target, object_get(mid, "command").address, 1).value;

	return command == SMB2_LOCK || command == SMB2_CHANGE_NOTIFY ||
	       command == SMB_COM_LOCKING_ANDX || command == SMB_COM_NT_TRANSACT;
}

static void read_server(struct storage_reader *reader, struct object server, struct object mid,
			uint64_t need_reconnect)
{
	struct target *target = reader->target;
	struct maybe status = object_read(server, "tcpStatus");
	struct storage_session *session =
		session_add(reader, server, "CIFS", "TCP_Server_Info.tcpStatus,in_flight,lstrp");
	uint64_t net = object_read(server, "net").value;
	uint64_t primary = object_read(server, "primary_server").value;

	session_set_server(target, session, object_get(server, "dstaddr").address);
	if (!status.known || !session->server.version)
		storage_is_damaged(reader, server.address);
	if (net)
		session->net = net;
	session_add_sock(target, session, object_read(server, "ssocket.sk").value);
	*vec_push(target->scope, &session->objects) = primary ? primary : server.address;
	if (status.value == need_reconnect) {
		session->state = SESSION_RECONNECTING;
		session->down_for = clock_age(reader->snapshot, object_read(server, "lstrp"));
	}

	struct addresses mids =
		storage_list(reader, object_get(server, "pending_mid_q").address, mid, "qhead");

	vec_each(address, &mids) {
		mid.address = *address;
		if (object_read(mid, "mid_state").value == MID_REQUEST_SUBMITTED &&
		    !may_wait_for_ever(mid))
			session_add_request(session, clock_age(reader->snapshot,
							       object_read(mid, "when_alloc")));
	}
}

bool storage_read_cifs(struct storage_reader *reader)
{
	struct target *target = reader->target;
	struct object server = storage_type(reader, "TCP_Server_Info");
	struct object mid = storage_type(reader, "mid_q_entry");
	struct maybe head = target_symbol(target, "cifs_tcp_ses_list");

	if (!head.known ||
	    !storage_has(server, "tcp_ses_list tcpStatus dstaddr ssocket.sk pending_mid_q") ||
	    !storage_has(mid, "qhead mid_state command when_alloc"))
		return false;

	struct maybe need_reconnect = type_enumerator(target, server.type, "CifsNeedReconnect");

	if (!need_reconnect.known)
		return false;

	struct addresses servers = storage_list(reader, head.value, server, "tcp_ses_list");

	vec_each(address, &servers)
		read_server(reader, placed_at(server, *address), mid, need_reconnect.value);
	return true;
}

uint64_t storage_cifs_object(struct target *target, uint64_t fs_info)
{
	return object_read(module_object(target, "cifs", "cifs_reconnect", "cifs_sb_info", fs_info),
			   "master_tlink.tl_tcon.ses.server")
		.value;
}
