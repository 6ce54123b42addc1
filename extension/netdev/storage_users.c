// SPDX-License-Identifier: GPL-2.0-or-later
/* The mounts that rest on storage sessions, and the tasks in state D that wait for them. */
#include "netdev/parts.h"
#include "netdev/storage_parts.h"
#include "util/text.h"

#define MAX_PATH_STEPS 64
/* A finding names only a few of them. */
#define MAX_STACKS_READ 10000

/* Who needs one of the sessions' objects. */
struct users {
	struct lines mounts;
	VEC(const struct task *) tasks;
	const struct storage_session *given_to;
};

/* A path from the root of its mount namespace; NULL if it is unreadable or too deep. */
static const char *mount_path(struct object mount)
{
	struct object dentry = object_at(mount.target, NULL, "dentry", 0);
	const char *path = "";

	dentry.address = object_read(mount, "mnt.mnt_root").value;
	for (unsigned step = 0; step < MAX_PATH_STEPS; step++) {
		uint64_t parent = object_read(mount, "mnt_parent").value;
		const char *name = object_text(object_get(dentry, "d_name.name"));

		if (!name)
			break;
		if (dentry.address != object_read(mount, "mnt.mnt_root").value) {
			path = scope_printf(mount.target->scope, "/%s%s", name, path);
			dentry.address = object_read(dentry, "d_parent").value;
		} else if (parent == mount.address) {
			return *path ? path : "/";
		} else {
			dentry.address = object_read(mount, "mnt_mountpoint").value;
			mount.address = parent;
		}
	}
	return NULL;
}

/* "/mnt (10.5.0.5:/)", by its first mount. Containers may have many more. */
static const char *describe_mount(struct object super)
{
	struct object mount = object_at(super.target, NULL, "mount", 0);
	struct object mounts = object_get(super, "s_mounts");

	if (!object_get(mounts, "next").type)
		mount.address = object_number(mounts).value;
	else if (list_is_linked(super.target, mounts.address).value)
		mount.address = object_read(mounts, "next").value -
				object_offset(mount, "mnt_instance").value;

	const char *path = mask_path(super.target->mask, mount_path(mount));
	const char *source =
		mask_path(super.target->mask, object_text(object_get(mount, "mnt_devname")));

	return path && source ? scope_printf(super.target->scope, "%s (%s)", path, source) : path;
}

static uint64_t object_under(struct object super)
{
	const char *type = object_text(object_get(super, "s_type.name"));
	uint64_t fs_info = object_read(super, "s_fs_info").value;

	if (text_in_list(type, "nfs nfs4"))
		return storage_nfs_object(super.target, fs_info);
	if (text_in_list(type, "cifs smb3"))
		return storage_cifs_object(super.target, fs_info);
	return object_read(super, "s_bdev.bd_disk.queue").value;
}

/* Each super_block that is found becomes a key too, as it is what files lead to. */
static void find_mounts(struct target *target, struct map *by_object)
{
	struct object super = object_at(target, NULL, "super_block", 0);
	struct addresses all = { 0 };

	list_collect_at(target, target_symbol(target, "super_blocks").value,
			object_offset(super, "s_list").value, MAX_STORAGE_OBJECTS, &all);
	vec_each(address, &all) {
		struct users *users = map_get(by_object, object_under(placed_at(super, *address)));
		const char *mount = users ? describe_mount(placed_at(super, *address)) : NULL;

		if (users)
			map_put(target->scope, by_object, *address, users);
		if (mount)
			*vec_push(target->scope, &users->mounts) = mount;
	}
}

/* A word of a stack has no type, so it is tried as each struct that a sleeper may work on. */
static struct users *users_behind(struct target *target, const struct map *by_object, uint64_t word)
{
	static const struct {
		const char *type, *path;
	} ways[] = {
		{ "file", "f_inode.i_sb" },
		{ "file", "f_mapping" },
		{ "dentry", "d_sb" },
		{ "inode", "i_sb" },
		{ "address_space", "host.i_sb" },
		{ "bio", "bi_bdev.bd_disk.queue bi_disk.queue" },
	};
	struct users *users = map_get(by_object, word);

	for (size_t i = 0; !users && i < COUNT_OF(ways); i++)
		users = map_get(by_object, object_read(object_at(target, NULL, ways[i].type, word),
						       ways[i].path)
						   .value);
	return users;
}

static void look_at_stack(struct snapshot *snapshot, const struct map *by_object,
			  const struct task *task)
{
	struct target *target = snapshot->target;
	struct addresses words = task_stack_words(target, task);

	if (!snapshot->storage.tables[STORAGE_RPC].known) {
		struct lines functions = task_stack_functions(target, &words);

		if (functions_include(&functions, "rpc_wait_bit_killable"))
			*vec_push(target->scope, &snapshot->storage.rpc_waiters) = task;
	}
	vec_each(word, &words) {
		if (!by_object->count || *word < target->page_size || *word % target->word_size)
			continue;

		struct users *users = users_behind(target, by_object, *word);

		if (users && !(users->tasks.count && *vec_last(&users->tasks) == task))
			*vec_push(target->scope, &users->tasks) = task;
	}
	scope_free(target->scope, words.items);
}

static void find_waiters(struct snapshot *snapshot, const struct map *by_object)
{
	struct target *target = snapshot->target;
	size_t read = 0;

	vec_each(entry, &tasks_list(snapshot)->all) {
		if (task_state(target, entry->address) != 'D')
			continue;
		if (read++ == MAX_STACKS_READ || target_cancelled(target))
			return;

		struct task *task = scope_new(target->scope, struct task);

		*task = task_read(snapshot, entry->address);
		if (task->address)
			look_at_stack(snapshot, by_object, task);
	}
}

void storage_find_users(struct snapshot *snapshot)
{
	struct scope *scope = snapshot->target->scope;
	struct storage *storage = &snapshot->storage;
	struct map by_object = { 0 };

	vec_each(session, &storage->sessions)
		vec_each(object, &session->objects)
			if (*object && session->server.version && !map_get(&by_object, *object))
				map_put(scope, &by_object, *object, scope_new(scope, struct users));
	if (by_object.count)
		find_mounts(snapshot->target, &by_object);
	if (by_object.count || !storage->tables[STORAGE_RPC].known)
		find_waiters(snapshot, &by_object);
	vec_each(session, &storage->sessions) {
		vec_each(object, &session->objects) {
			struct users *users = map_get(&by_object, *object);

			if (!users || users->given_to == session)
				continue;
			users->given_to = session;
			vec_each(mount, &users->mounts)
				*vec_push(scope, &session->mounts) = *mount;
			vec_each(task, &users->tasks)
				*vec_push(scope, &session->waiters) = *task;
		}
	}
	map_clear(scope, &by_object);
}
