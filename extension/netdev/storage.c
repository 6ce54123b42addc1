// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/storage_parts.h"

void storage_read(struct snapshot *snapshot)
{
	static const struct {
		const char *module, *function;
		bool (*read)(struct storage_reader *reader);
	} kinds[] = {
		[STORAGE_RPC] = { "sunrpc", "rpc_run_task", storage_read_rpc },
		[STORAGE_CIFS] = { "cifs", "cifs_reconnect", storage_read_cifs },
		[STORAGE_ISCSI] = { "libiscsi", "iscsi_queuecommand", storage_read_iscsi },
		[STORAGE_NVME] = { "nvme_tcp", "nvme_tcp_queue_rq", storage_read_nvme },
		[STORAGE_NBD] = { "nbd", "nbd_ioctl", storage_read_nbd },
	};
	struct target *target = snapshot->target;
	struct storage *storage = &snapshot->storage;

	if (storage->searched)
		return;
	storage->searched = true;
	for (enum storage_kind kind = 0; kind < STORAGE_KIND_COUNT; kind++) {
		struct storage_reader reader = { snapshot,
						 target,
						 kind,
						 &storage->tables[kind],
						 kinds[kind].module,
						 kinds[kind].function };

		if (table_begin(reader.table) && target_symbol(target, reader.function).known &&
		    !kinds[kind].read(&reader))
			table_lacks_types(target, reader.table, reader.module);
	}
	storage_find_users(snapshot);
}
