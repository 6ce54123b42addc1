// SPDX-License-Identifier: GPL-2.0-or-later
/* NVMe over TCP. Each controller is a session, with a connection for each of its queues. */
#include "netdev/storage_parts.h"

struct nvme_search {
	struct storage_reader *reader;
	struct object namespace;
	struct maybe live, resetting, connecting;
};

static void add_disks(const struct nvme_search *search, struct storage_session *session,
		      struct object ctrl)
{
	struct addresses namespaces =
		storage_list(search->reader, object_get(ctrl, "ctrl.namespaces").address,
			     search->namespace, "list");

	vec_each(address, &namespaces) {
		struct object namespace = placed_at(search->namespace, *address);
		/* With native multipath, programs use the disk that all paths share. */
		uint64_t shared = object_read(namespace, "head.disk.queue").value;

		session_add_disk(ctrl.target, session,
				 shared ? shared : object_read(namespace, "queue").value);
	}
}

static uint64_t down_for(const struct snapshot *snapshot, struct object ctrl)
{
	uint64_t tries = object_read(ctrl, "ctrl.nr_reconnects").value;
	uint64_t delay = object_read(ctrl, "ctrl.opts.reconnect_delay").value;

	/* The next keep-alive is set only once the last is answered. */
	if (object_read(ctrl, "ctrl.kato").value)
		return clock_age(snapshot, object_read(ctrl, "ctrl.ka_work.timer.expires"));
	return tries && tries <= UINT16_MAX && delay <= UINT16_MAX
		       ? (tries - 1) * delay * NS_PER_SEC
		       : NO_TIME;
}

static void read_controller(const struct nvme_search *search, struct object ctrl)
{
	struct storage_reader *reader = search->reader;
	struct maybe state = object_read(ctrl, "ctrl.state");
	uint64_t queues = object_read(ctrl, "ctrl.queue_count").value;

	if (!state.known || queues > MAX_QUEUES) {
		storage_is_damaged(reader, ctrl.address);
		return;
	}
	/* In the other states it is being deleted. */
	if (state.value != search->live.value && state.value != search->resetting.value &&
	    state.value != search->connecting.value)
		return;

	struct storage_session *session = session_add(reader, object_get(ctrl, "ctrl"), "NVMe/TCP",
						      "nvme_ctrl.state,nr_reconnects");
	uint64_t net = object_read(ctrl, "net").value;

	session_set_server(reader->target, session, object_get(ctrl, "addr").address);
	if (!session->server.version)
		storage_is_damaged(reader, ctrl.address);
	if (net)
		session->net = net;
	session->name = mask_name(ctrl.target->mask, "target",
				  object_text(object_get(ctrl, "ctrl.opts.subsysnqn")));
	add_disks(search, session, ctrl);
	/* Its queues may then point to sockets that were freed. */
	if (state.value != search->live.value) {
		session->state = SESSION_RECONNECTING;
		session->down_for = down_for(reader->snapshot, ctrl);
		return;
	}
	session->admin_sock = object_read(ctrl, "queues[0].sock.sk").value;
	for (uint64_t i = 1; i < queues; i++)
		session_add_sock(reader->target, session,
				 object_number(object_find(ctrl, "queues[#].sock.sk", i)).value);
	if (queues > 1)
		session_add_tags(reader, session, object_get(ctrl, "tag_set").address);
}

bool storage_read_nvme(struct storage_reader *reader)
{
	struct target *target = reader->target;
	struct object ctrl = storage_type(reader, "nvme_tcp_ctrl");
	struct maybe head = target_symbol(target, "nvme_tcp_ctrl_list");

	if (!head.known ||
	    !storage_has(ctrl, "list addr tag_set queues[0].sock.sk ctrl.state ctrl.queue_count"))
		return false;

	struct nvme_search search = { reader, storage_type(reader, "nvme_ns"),
				      type_enumerator(target, ctrl.type, "NVME_CTRL_LIVE"),
				      type_enumerator(target, ctrl.type, "NVME_CTRL_RESETTING"),
				      type_enumerator(target, ctrl.type, "NVME_CTRL_CONNECTING") };

	if (!search.namespace.type)
		search.namespace =
			module_object(target, "nvme_core", "nvme_setup_cmd", "nvme_ns", 0);
	if (!search.live.known || !search.resetting.known || !search.connecting.known ||
	    !storage_has(search.namespace, "list queue"))
		return false;

	struct addresses controllers = storage_list(reader, head.value, ctrl, "list");

	vec_each(address, &controllers)
		read_controller(&search, placed_at(ctrl, *address));
	return true;
}
