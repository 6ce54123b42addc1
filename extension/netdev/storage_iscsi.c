// SPDX-License-Identifier: GPL-2.0-or-later
/* The iSCSI sessions of libiscsi, over TCP or an offload. */
#include <arpa/inet.h>

#include "netdev/storage_parts.h"
#include "util/text.h"

/* The kernel allows 4096. */
#define MAX_COMMANDS 65536

struct iscsi_search {
	struct storage_reader *reader;
	struct object listed, session, device;
	struct maybe logged_in, failed, in_recovery, recovery_failed, task_pending, task_running;
};

static uint64_t sock_of(struct target *target, struct object conn)
{
	const char *module = "iscsi_tcp", *function = "iscsi_sw_tcp_conn_bind";
	struct object tcp = module_object(target, module, function, "iscsi_tcp_conn",
					  object_read(conn, "dd_data").value);
	struct object software = module_object(target, module, function, "iscsi_sw_tcp_conn",
					       object_read(tcp, "dd_data").value);

	return object_read(software, "sock.sk").value;
}

/* Without a socket, the portal that iscsid was given is all that there is. */
static void take_portal(struct storage_session *session, struct object conn)
{
	const char *text = object_text(object_get(conn, "persistent_address"));

	if (text && inet_pton(AF_INET, text, session->server.bytes) == 1)
		session->server.version = 4;
	else if (text && inet_pton(AF_INET6, text, session->server.bytes) == 1)
		session->server.version = 6;
	session->port = (uint16_t)object_read(conn, "persistent_port").value;
}

static void add_commands(const struct iscsi_search *search, struct storage_session *session,
			 struct object object)
{
	const struct snapshot *snapshot = search->reader->snapshot;
	struct maybe count = object_read(object, "cmds_max");
	uint64_t newest = NO_TIME;
	bool whole = count.known && count.value <= MAX_COMMANDS;

	for (uint64_t i = 0; whole && i < count.value; i++) {
		struct object task = object_find(object, "cmds[#]", i);
		struct maybe state = object_read(task, "state");

		whole = state.known;
		if ((state.value != search->task_pending.value &&
		     state.value != search->task_running.value) ||
		    !object_read(task, "sc").value)
			continue;

		uint64_t age = clock_age(snapshot, object_read(task, "last_xfer"));

		session_add_request(session, age);
		newest = min_u64(newest, age);
	}
	if (!whole)
		storage_is_damaged(search->reader, object.address);

	/* A ping is sent only after nothing has come for recv_timeout. */
	uint64_t pinged = clock_age(snapshot, object_read(object, "leadconn.last_ping"));
	uint64_t period = object_read(object, "leadconn.recv_timeout").value * NS_PER_SEC;

	if (period && pinged < min_u64(newest, 2 * period))
		session->only_pings_for = newest;
}

static void add_disks(const struct iscsi_search *search, struct storage_session *session,
		      struct object listed, struct object object)
{
	struct addresses devices =
		storage_list(search->reader, object_get(object, "host.__devices").address,
			     search->device, "siblings");

	vec_each(address, &devices) {
		struct object device = placed_at(search->device, *address);

		/* An offload has one host for all its sessions. */
		if (object_read(device, "id").value == object_read(listed, "target_id").value)
			session_add_disk(listed.target, session,
					 object_read(device, "request_queue").value);
	}
}

static void read_session(const struct iscsi_search *search, struct object listed)
{
	struct storage_reader *reader = search->reader;
	struct object object = placed_at(search->session, object_read(listed, "dd_data").value);
	struct object conn = object_get(object, "leadconn");
	struct maybe state = object_read(object, "state");
	bool has_failed = state.value == search->failed.value ||
			  state.value == search->in_recovery.value ||
			  state.value == search->recovery_failed.value;

	if (object_read(object, "cls_session").value != listed.address) {
		storage_is_damaged(reader, listed.address);
		return;
	}
	/* The other states are those of a login or a logout. */
	if (!has_failed && state.value != search->logged_in.value)
		return;

	struct storage_session *session =
		session_add(reader, object, "iSCSI", "iscsi_session.state,targetname");

	session->name = mask_name(object.target->mask, "target",
				  object_text(object_get(object, "targetname")));
	if (same_text(object_text(object_get(listed, "transport.name")), "tcp"))
		session_add_sock(reader->target, session, sock_of(reader->target, conn));
	if (!session->server.version)
		take_portal(session, conn);
	if (has_failed)
		session->state = SESSION_RECONNECTING;
	/* With pings off, an idle session hears nothing either. */
	if (has_failed && object_read(conn, "recv_timeout").value)
		session->down_for = clock_age(reader->snapshot, object_read(conn, "last_recv"));
	add_commands(search, session, object);
	add_disks(search, session, listed, object);
}

bool storage_read_iscsi(struct storage_reader *reader)
{
	struct target *target = reader->target;
	struct maybe head = target_symbol(target, "sesslist");
	struct iscsi_search search = { reader, storage_type(reader, "iscsi_cls_session"),
				       storage_type(reader, "iscsi_session"),
				       .device = storage_type(reader, "scsi_device") };
	const struct {
		struct maybe *value;
		const char *name;
	} enumerators[] = {
		{ &search.logged_in, "ISCSI_STATE_LOGGED_IN" },
		{ &search.failed, "ISCSI_STATE_FAILED" },
		{ &search.in_recovery, "ISCSI_STATE_IN_RECOVERY" },
		{ &search.recovery_failed, "ISCSI_STATE_RECOVERY_FAILED" },
		{ &search.task_pending, "ISCSI_TASK_PENDING" },
		{ &search.task_running, "ISCSI_TASK_RUNNING" },
	};

	if (!head.known || !storage_has(search.listed, "sess_list dd_data target_id") ||
	    !storage_has(search.session, "cls_session state cmds_max cmds[0].last_xfer "
					 "leadconn.last_recv host.__devices") ||
	    !storage_has(search.device, "siblings"))
		return false;
	for (size_t i = 0; i < COUNT_OF(enumerators); i++) {
		*enumerators[i].value =
			type_enumerator(target, search.session.type, enumerators[i].name);
		if (!enumerators[i].value->known)
			return false;
	}

	struct addresses sessions = storage_list(reader, head.value, search.listed, "sess_list");

	vec_each(address, &sessions)
		read_session(&search, placed_at(search.listed, *address));
	return true;
}
