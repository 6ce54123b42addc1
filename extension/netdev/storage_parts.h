// SPDX-License-Identifier: GPL-2.0-or-later
/* What the readers of storage sessions share. Each is called only if its module is loaded. */
#pragma once

#include "netdev/tables.h"

/* For sessions, disks and mounts, and for the requests of one session. */
#define MAX_STORAGE_OBJECTS ((size_t)1 << 20)

struct storage_reader {
	struct snapshot *snapshot;
	struct target *target;
	enum storage_kind kind;
	struct table *table;
	/* The module that has the types, and one of its functions. */
	const char *module, *function;
};

/* Each returns false if it lacks a type or a symbol. */
bool storage_read_rpc(struct storage_reader *reader);
bool storage_read_cifs(struct storage_reader *reader);
bool storage_read_iscsi(struct storage_reader *reader);
bool storage_read_nvme(struct storage_reader *reader);
bool storage_read_nbd(struct storage_reader *reader);
/* Once all sessions are read. */
void storage_find_users(struct snapshot *snapshot);

/* The object of a session that an NFS or CIFS mount's s_fs_info leads to; 0 if unknown. */
uint64_t storage_nfs_object(struct target *target, uint64_t fs_info);
uint64_t storage_cifs_object(struct target *target, uint64_t fs_info);

static inline struct object storage_type(const struct storage_reader *reader, const char *type)
{
	return module_object(reader->target, reader->module, reader->function, type, 0);
}

static inline struct object placed_at(struct object object, uint64_t address)
{
	object.address = address;
	return object;
}

/* Whether the type has each of these paths, which have spaces between them. */
bool storage_has(struct object type, const char *paths);
void storage_is_damaged(struct storage_reader *reader, uint64_t address);
/* The structs like `entry` that hang on a list_head by the member `link`. */
struct addresses storage_list(struct storage_reader *reader, uint64_t head, struct object entry,
			      const char *link);

/* A connected session of the host's namespace, with no requests. Adding another moves it. */
struct storage_session *session_add(struct storage_reader *reader, struct object object,
				    const char *protocol, const char *members);
/* From a struct sockaddr. Any other family than IP's leaves the session without a server. */
void session_set_server(struct target *target, struct storage_session *session, uint64_t sockaddr);
/* Its peer becomes the server of a session that has none. */
void session_add_sock(struct target *target, struct storage_session *session, uint64_t sock);
void session_add_request(struct storage_session *session, uint64_t age);
void session_add_disk(struct target *target, struct storage_session *session, uint64_t queue);
/* Adds the requests that the driver has of a blk_mq_tag_set. */
void session_add_tags(struct storage_reader *reader, struct storage_session *session, uint64_t set);
