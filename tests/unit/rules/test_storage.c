// SPDX-License-Identifier: GPL-2.0-or-later
/* The rule about storage servers, and how it stands to the other findings. */
#include "rules/cases.h"

#define SCOPE (&kernel->scope)
#define SERVER ipv4(8, 5)
#define SILENT_SERVER "fault: storage-silent eth0 -"

static struct inet_socket *connect_to_server(enum health health, uint16_t port)
{
	add_connections(eth0, 1, health, 254);

	struct inet_socket *socket = vec_last(&host->inet.all);

	socket->address = 0x5000 + 0x100 * host->inet.all.count;
	socket->kind = SOCKET_KERNEL;
	socket->dst = SERVER;
	socket->dport = port;
	return socket;
}

/* The rest of the network works. */
static void begin(void)
{
	add_connections(eth0, 20, ANSWERED, 254);
	host->storage.searched = true;
	for (size_t i = 0; i < STORAGE_KIND_COUNT; i++)
		host->storage.tables[i] = (struct table){ .searched = true, .known = true };
}

static struct storage_session *add_session(enum storage_kind kind, enum session_state state)
{
	static const char *const protocols[] = { "NFS", "CIFS", "iSCSI", "NVMe/TCP", "NBD" };
	static const uint16_t ports[] = { 2049, 445, 3260, 4420, 10809 };

	if (!host->storage.searched)
		begin();

	struct storage_session *session = vec_push(SCOPE, &host->storage.sessions);

	*session = (struct storage_session){ .kind = kind,
					     .address = 0x7000,
					     .members = "session.state",
					     .protocol = protocols[kind],
					     .net = eth0->net,
					     .server = SERVER,
					     .port = ports[kind],
					     .name = "filer",
					     .state = state,
					     .down_for = NO_TIME,
					     .oldest_request = NO_TIME,
					     .only_pings_for = NO_TIME };
	*vec_push(SCOPE, &session->mounts) = "/mnt (filer:/)";
	return session;
}

static struct storage_session *with_requests(struct storage_session *session, uint64_t oldest)
{
	session->requests = 3;
	session->oldest_request = oldest;
	return session;
}

static struct storage_session *with_socket(struct storage_session *session, enum health health)
{
	*vec_push(SCOPE, &session->socks) = connect_to_server(health, session->port)->address;
	return session;
}

static struct storage_session *with_waiter(struct storage_session *session, uint64_t asleep_for)
{
	struct task *task = scope_new(SCOPE, struct task);

	*task = task_named(203, "df");
	task->state = 'D';
	task->idle_for = asleep_for;
	*vec_push(SCOPE, &session->waiters) = task;
	return session;
}

/* TCP has had all its data acknowledged, and the last reply is so old. */
static struct storage_session *add_connected(enum storage_kind kind, uint64_t oldest_request,
					     uint64_t last_reply)
{
	struct storage_session *session =
		with_socket(add_session(kind, SESSION_CONNECTED), ANSWERED);

	vec_last(&host->inet.all)->tcp->last_received = last_reply;
	return with_requests(session, oldest_request);
}

static struct storage_session *add_hung_mount(void)
{
	return with_requests(with_socket(add_session(STORAGE_RPC, SESSION_CONNECTED), SILENT),
			     18 * SECOND);
}

static void leave_only_the_server(void)
{
	size_t kept = 0;

	vec_each(socket, &host->inet.all)
		if (same_address(&socket->dst, (struct ip_address[]){ SERVER }))
			host->inet.all.items[kept++] = *socket;
	host->inet.all.count = kept;
}

static void lack_types(enum storage_kind kind)
{
	begin();
	host->storage.tables[kind].known = false;
	host->storage.tables[kind].problem = "`mod -s sunrpc` loads the types that it needs";
}

CASE(nfs_server_is_gone, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_hung_mount();
}

CASE(nfs_server_program_is_stuck, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_connected(STORAGE_RPC, 40 * SECOND, 41 * SECOND);
}

CASE(nfs_server_refuses_connections, "storage-silent", ANSWER_FAULT, "fault: storage-silent - -")
{
	with_requests(add_session(STORAGE_RPC, SESSION_UNCONNECTED), 40 * SECOND);
}

CASE(server_accepts_and_never_replies, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_connected(STORAGE_RPC, 400 * SECOND, 2 * SECOND);
	vec_last(&host->inet.all)->tcp->bytes_received = known(0);
}

CASE(iscsid_cannot_connect, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_session(STORAGE_ISCSI, SESSION_RECONNECTING);

	struct inet_socket *socket = connect_to_server(SILENT, 3260);

	socket->state = SOCKET_SYN_SENT;
	socket->kind = SOCKET_OPEN;
	socket->holders = held_by('S', SECOND);
}

CASE(iscsi_target_answers_only_pings, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_connected(STORAGE_ISCSI, 40 * SECOND, SECOND)->only_pings_for = 35 * SECOND;
}

CASE(nvme_target_answers_only_keep_alives, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	struct storage_session *session = add_connected(STORAGE_NVME, 40 * SECOND, 41 * SECOND);

	session->admin_sock = connect_to_server(ANSWERED, 4420)->address;
}

CASE(nvme_request_is_sent_anew, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	with_waiter(add_connected(STORAGE_NVME, 2 * SECOND, 2 * SECOND), 45 * SECOND);
}

CASE(request_over_rdma_is_slow, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	with_requests(add_session(STORAGE_RPC, SESSION_CONNECTED), 40 * SECOND);
}

CASE(server_over_rdma_is_gone, "storage-silent", ANSWER_FAULT, "fault: storage-silent - -")
{
	with_requests(add_session(STORAGE_RPC, SESSION_CONNECTED), 200 * SECOND);
}

CASE(nbd_has_lost_its_server, "storage-silent", ANSWER_FAULT, "fault: storage-silent - -")
{
	add_session(STORAGE_NBD, SESSION_DEAD);
}

CASE(session_has_just_begun_to_reconnect, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	add_session(STORAGE_CIFS, SESSION_RECONNECTING)->down_for = SECOND;
}

CASE(one_path_of_two_has_failed, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	add_session(STORAGE_ISCSI, SESSION_RECONNECTING)->down_for = 600 * SECOND;
	add_session(STORAGE_ISCSI, SESSION_CONNECTED)->server = ipv4(7, 5);
}

CASE(task_waits_for_the_failed_path, "storage-silent", ANSWER_FAULT, "fault: storage-silent - -")
{
	with_waiter(add_session(STORAGE_ISCSI, SESSION_RECONNECTING), 60 * SECOND)->down_for =
		60 * SECOND;
	add_session(STORAGE_ISCSI, SESSION_CONNECTED)->server = ipv4(7, 5);
}

CASE(mounts_are_idle, "storage-silent", ANSWER_OK, "clear")
{
	with_socket(add_session(STORAGE_RPC, SESSION_CONNECTED), IDLE);
	add_session(STORAGE_RPC, SESSION_UNCONNECTED);
}

CASE(idle_mount_is_used_again, "storage-silent", ANSWER_OK, "clear")
{
	add_connected(STORAGE_CIFS, 5 * MS, DAY);
	with_requests(add_session(STORAGE_RPC, SESSION_UNCONNECTED), 5 * MS);
}

CASE(slow_server_answers, "storage-silent", ANSWER_OK, "clear")
{
	with_waiter(add_connected(STORAGE_RPC, 45 * SECOND, 3 * SECOND), 300 * SECOND);
}

CASE(large_write_is_still_on_its_way, "storage-silent", ANSWER_OK, "clear")
{
	add_connected(STORAGE_NBD, 45 * SECOND, 45 * SECOND);
	vec_last(&host->inet.all)->tcp->notsent = 100000;
	vec_last(&host->inet.all)->tcp->unacked = 4;
}

CASE(nfs_server_is_back, "storage-silent", ANSWER_OK, "clear")
{
	add_connected(STORAGE_RPC, MS, MS);
	log_at(AGO(600), "nfs: server filer not responding, still trying");
	log_at(AGO(500), "nfs: server filer OK");
}

CASE(sunrpc_has_no_types, "storage-silent", ANSWER_NOT_CHECKED, "clear")
{
	lack_types(STORAGE_RPC);
	connect_to_server(IDLE, 2049);
}

CASE(kernel_socket_to_nfs_port_waits, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	lack_types(STORAGE_RPC);
	connect_to_server(SILENT, 2049);
}

CASE(kernel_socket_to_nfs_port_has_no_reply, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	lack_types(STORAGE_RPC);
	connect_to_server(IDLE, 2049)->tcp->last_sent = 100 * SECOND;
}

CASE(task_waits_for_an_unread_rpc, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	struct storage_session unread = { 0 };

	lack_types(STORAGE_RPC);
	*vec_push(SCOPE, &host->storage.rpc_waiters) =
		*with_waiter(&unread, 2 * SECOND)->waiters.items;
}

CASE(task_waits_briefly_for_an_unread_rpc, "storage-silent", ANSWER_NOT_CHECKED, "clear")
{
	build_task_waits_for_an_unread_rpc();
	connect_to_server(ANSWERED, 2049);
}

CASE(program_scans_a_storage_port, "storage-silent", ANSWER_OK, "clear")
{
	begin();

	struct inet_socket *socket = connect_to_server(SILENT, 445);

	socket->kind = SOCKET_OPEN;
	socket->holders = held_by('S', SECOND);
}

CASE(storage_sessions_are_damaged, "storage-silent", ANSWER_SUSPECT, "unknown")
{
	begin();
	host->storage.tables[STORAGE_CIFS].damaged = true;
}

CASE(server_has_other_silent_connections, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_hung_mount();
	connect_to_server(SILENT, 22);
	connect_to_server(SILENT, 22);
}

CASE(host_talks_only_to_its_server, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_hung_mount();
	add_hung_mount();
	leave_only_the_server();
}

CASE(server_on_the_link_is_off, "storage-silent", ANSWER_FAULT, SILENT_SERVER)
{
	add_hung_mount();
	vec_last(&host->inet.all)->has_gateway = false;
	*vec_push(SCOPE, &host->neighbours.all) = (struct neighbour){ .device = eth0,
								      .ip = SERVER,
								      .state = NUD_FAILED,
								      .confirmed_age = 20 * SECOND,
								      .has_answered = true };
}

CASE(another_peer_is_silent_too, "storage-silent", ANSWER_FAULT,
     SILENT_SERVER "; peer-silent eth0 -")
{
	add_hung_mount();
	connect_to_server(SILENT, 22)->dst = ipv4(8, 6);
	connect_to_server(SILENT, 22)->dst = ipv4(8, 6);
}

CASE(network_is_dark_for_the_mount_too, "storage-silent", ANSWER_FAULT, "fault: peer-silent eth0 -")
{
	add_hung_mount();
	leave_only_the_server();
	add_connections(eth0, 12, SILENT, 254);
}

CASE(gateway_to_the_server_has_failed, "storage-silent", ANSWER_FAULT,
     "fault: neighbour-failed eth0 -")
{
	add_hung_mount();
	leave_only_the_server();
	*vec_push(SCOPE, &host->neighbours.all) = (struct neighbour){ .device = eth0,
								      .ip = ipv4(0, 254),
								      .state = NUD_FAILED,
								      .is_gateway = true,
								      .is_default_gateway = true };
}

CASE(mount_is_blocked_here, "storage-silent", ANSWER_FAULT, "fault: blocked-here eth0 -")
{
	with_requests(with_socket(add_session(STORAGE_RPC, SESSION_UNCONNECTED), SILENT), DAY);
	vec_last(&host->inet.all)->state = SOCKET_SYN_SENT;
	vec_last(&host->inet.all)->tcp->retrans_out = 0;
}

TEST(rule_a_silent_server_is_named_with_its_mount_and_its_tasks)
{
	host_boot(2, 0);
	with_waiter(add_hung_mount(), 18 * SECOND);
	log_at(AGO(9), "nfs: server filer not responding, still trying");
	log_at(AGO(8), "nfs: server filer not responding, timed out");
	assert_has(host_text(""), "NFS server 10.0.8.5 of /mnt not answering");
	assert_has(host_text(""), "/mnt (filer:/)");
	assert_has(host_text(""), "203:df");
	assert_string_equal(table(host_json(""), "findings", "reach"), "service\n");
	assert_string_equal(table(host_json(""), "doubts", ""), "");
	assert_string_equal(table(host_json(""), "notes", ""), "");

	log_at(AGO(7), "nfs: server filer2 not responding, still trying");
	assert_has(table(host_json(""), "doubts", ""), "filer2");
}

BOUNDARY(reply_is_late, "clear", "fault: storage-silent - -")
{
	with_requests(add_session(STORAGE_RPC, SESSION_UNCONNECTED), value);
}

BOUNDARY(server_is_silent, "unknown", SILENT_SERVER)
{
	add_connected(STORAGE_RPC, value, DAY);
}

BOUNDARY(request_is_stuck, "clear", "unknown")
{
	add_connected(STORAGE_RPC, value, MS);
}
