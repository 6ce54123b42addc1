// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"
#include "netdev/tables.h"
#include "util/text.h"

#define MAX_FILES ((uint64_t)1 << 30)
#define FILES_PER_READ 512

struct file_search {
	struct target *target;
	struct open_files *files;
	uint64_t socket_ops;
	/* From a files_struct to its struct process; to `nobody` if it holds nothing of note. */
	struct map processes;
	struct process nobody;
};

/* Returns whether the file has private data. */
static bool add_file(struct file_search *search, uint64_t file, struct holder holder)
{
	struct target *target = search->target;
	struct open_files *files = search->files;
	uint64_t ops = field_pointer(target, file, OPEN_FILE_OPS);
	uint64_t data = field_pointer(target, file, OPEN_FILE_DATA);
	struct holders *holders = map_get(&files->holders, data);

	if (!ops)
		table_is_damaged(target, &files->table, "the open file", file);
	if (!ops || !data)
		return false;
	if (!holders) {
		holders = scope_new(target->scope, struct holders);
		map_put(target->scope, &files->holders, data, holders);
		if (ops == search->socket_ops)
			*vec_push(target->scope, &files->sockets) = data;
	}
	*vec_push(target->scope, holders) = holder;
	return true;
}

static struct process *read_process(struct file_search *search, const struct task_entry *task,
				    uint64_t files)
{
	struct target *target = search->target;
	struct process *process = scope_new(target->scope, struct process);
	uint64_t fdtable = field_pointer(target, files, FILES_TABLE);
	uint64_t count = field_read(target, fdtable, FDTABLE_SIZE).value;
	uint64_t array = field_pointer(target, fdtable, FDTABLE_FILES);
	size_t word = target->word_size;
	bool whole = count && count <= MAX_FILES, holds = false;

	process->pid = (int32_t)field_read(target, task->address, TASK_TGID).value;
	process->comm = mask_program(target->mask,
				     text_escape(target->scope, task->comm, sizeof(task->comm)));
	for (uint64_t done = 0; whole && done < count && !target_cancelled(target);
	     done += FILES_PER_READ) {
		unsigned char pointers[FILES_PER_READ * 8];
		size_t part = min_u64(count - done, FILES_PER_READ);

		whole = target_read(target, array + done * word, pointers, part * word);
		for (size_t i = 0; whole && i < part; i++) {
			uint64_t file = load_uint(pointers + i * word, word, target->swap);

			holds |= file && add_file(search, file,
						  (struct holder){ process, (uint32_t)(done + i) });
		}
	}
	if (!whole)
		table_is_damaged(target, &search->files->table, "the table of open files", files);
	return holds ? process : &search->nobody;
}

void files_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	struct file_search search = { .target = target, .files = &snapshot->files };

	if (!table_begin(&snapshot->files.table))
		return;
	search.socket_ops = target_symbol(target, "socket_file_ops").value;
	if (!search.socket_ops || !field_exists(target, FDTABLE_FILES)) {
		table_lacks_types(target, &snapshot->files.table, NULL);
		return;
	}

	const struct task_list *tasks = tasks_list(snapshot);

	if (!tasks->whole)
		table_is_damaged(target, &snapshot->files.table, "the list of tasks",
				 target_symbol(target, "init_task").value);
	vec_each(task, &tasks->all) {
		uint64_t files = field_pointer(target, task->address, TASK_FILES);
		struct process *process =
			files ? map_get(&search.processes, files) : &search.nobody;

		if (!process) {
			process = read_process(&search, task, files);
			map_put(target->scope, &search.processes, files, process);
		}
		if (process != &search.nobody)
			*vec_push(target->scope, &process->threads) =
				task_read(snapshot, task->address);
		if (target_cancelled(target))
			break;
	}
}

struct holders files_holders(struct snapshot *snapshot, uint64_t private_data)
{
	files_read(snapshot);

	const struct holders *holders = map_get(&snapshot->files.holders, private_data);

	return holders ? *holders : (struct holders){ 0 };
}
