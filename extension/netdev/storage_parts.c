// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/storage_parts.h"

/* BLK_MQ_MAX_DEPTH */
#define MAX_TAGS 10240

bool storage_has(struct object type, const char *paths)
{
	for (; paths; paths = strchr(paths, ' ')) {
		paths += *paths == ' ';
		if (!object_get(type, paths).type)
			return false;
	}
	return true;
}

void storage_is_damaged(struct storage_reader *reader, uint64_t address)
{
	table_is_damaged(reader->target, reader->table, "the state of a storage session", address);
}

struct addresses storage_list(struct storage_reader *reader, uint64_t head, struct object entry,
			      const char *link)
{
	struct addresses entries = { 0 };
	struct maybe offset = object_offset(entry, link);

	if (!offset.known || target_cancelled(reader->target) ||
	    !list_collect_at(reader->target, head, offset.value, MAX_STORAGE_OBJECTS, &entries))
		storage_is_damaged(reader, head);
	return entries;
}

struct storage_session *session_add(struct storage_reader *reader, struct object object,
				    const char *protocol, const char *members)
{
	struct storage_session *session =
		vec_push(reader->target->scope, &reader->snapshot->storage.sessions);

	*session = (struct storage_session){ .kind = reader->kind,
					     .address = object_location(object),
					     .members = members,
					     .module = type_module(reader->target, object.type),
					     .protocol = protocol,
					     .net = reader->snapshot->devices->host_net,
					     .down_for = NO_TIME,
					     .oldest_request = NO_TIME,
					     .only_pings_for = NO_TIME };
	return session;
}

void session_set_server(struct target *target, struct storage_session *session, uint64_t sockaddr)
{
	struct object v4 = object_at(target, NULL, "sockaddr_in", sockaddr);
	uint64_t family = object_read(v4, "sin_family").value;

	if (family == FAMILY_IPV4)
		session->server = address_read(target, object_get(v4, "sin_addr").address, 4);
	else if (family == FAMILY_IPV6)
		session->server = address_unmapped(address_read(
			target,
			object_get(object_at(target, NULL, "sockaddr_in6", sockaddr), "sin6_addr")
				.address,
			6));
	session->port = object_port(object_get(v4, "sin_port"));
}

void session_add_sock(struct target *target, struct storage_session *session, uint64_t sock)
{
	struct object common = object_at(target, NULL, "sock_common", sock);
	uint64_t family = object_read(common, "skc_family").value;

	if (family != FAMILY_IPV4 && family != FAMILY_IPV6)
		return;
	*vec_push(target->scope, &session->socks) = sock;
	if (session->server.version)
		return;
	session->server = address_unmapped(
		family == FAMILY_IPV4
			? address_read(target, object_get(common, "skc_daddr").address, 4)
			: address_read(target, object_get(common, "skc_v6_daddr").address, 6));
	session->port = object_port(object_get(common, "skc_dport"));
	session->net = field_pointer(target, sock, SOCK_NET);
}

void session_add_request(struct storage_session *session, uint64_t age)
{
	session->requests++;
	if (age != NO_TIME && (session->oldest_request == NO_TIME || age > session->oldest_request))
		session->oldest_request = age;
}

void session_add_disk(struct target *target, struct storage_session *session, uint64_t queue)
{
	struct object object = object_at(target, NULL, "request_queue", queue);
	/* Before a queue knew its disk, sysfs did. */
	const char *name = object_text(object_pick(object, "disk.disk_name kobj.parent.name"));
	uint64_t pages =
		object_read(object, "disk.part0.bd_mapping disk.part0.bd_inode.i_mapping").value;

	if (!name)
		return;
	*vec_push(target->scope, &session->disks) = name;
	*vec_push(target->scope, &session->objects) = queue;
	if (pages)
		*vec_push(target->scope, &session->objects) = pages;
}

/* start_time_ns is set only while the disk keeps statistics or has a scheduler. */
static uint64_t request_age(const struct snapshot *snapshot, struct object request)
{
	uint64_t began = object_read(request, "start_time_ns").value;
	uint64_t deadline = object_read(request, "deadline __deadline").value;

	if (began || !deadline)
		return clock_monotonic_age(snapshot, began);
	return clock_age(snapshot, known(deadline - object_read(request, "timeout").value));
}

void session_add_tags(struct storage_reader *reader, struct storage_session *session, uint64_t set)
{
	struct target *target = reader->target;
	struct object object = object_at(target, NULL, "blk_mq_tag_set", set);
	struct maybe queues = object_read(object, "nr_hw_queues");
	struct maybe in_flight = target_enumerator(target, "MQ_RQ_IN_FLIGHT");

	if (!in_flight.known || !storage_has(object, "tags[0].rqs[0].state")) {
		table_lacks_types(target, reader->table, NULL);
		return;
	}
	if (!queues.known || queues.value > MAX_QUEUES) {
		storage_is_damaged(reader, set);
		return;
	}
	for (uint64_t queue = 0, seen = 0; queue < queues.value && !target_cancelled(target);
	     queue++) {
		struct object tags = object_find(object, "tags[#]", queue);
		struct maybe count = object_read(tags, "nr_tags");

		if (known_zero(object_number(tags)))
			continue;
		seen += count.value + 1;
		if (!count.known || count.value > MAX_TAGS || seen > MAX_STORAGE_OBJECTS) {
			storage_is_damaged(reader, set);
			return;
		}
		for (uint64_t tag = 0; tag < count.value; tag++) {
			struct object request = object_find(tags, "rqs[#]", tag);

			if (!object_number(request).known)
				storage_is_damaged(reader, set);
			/* A slot goes on pointing to its last request, which may be reused. */
			if (object_read(request, "state").value == in_flight.value &&
			    object_read(request, "tag").value == tag)
				session_add_request(session,
						    request_age(reader->snapshot, request));
		}
	}
}
