// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/comms.h"

#include "util/text.h"

#define COMM_SIZE 16
#define STATIC_SLOTS 128
#define MAX_SLOTS 65536
#define PID_BUCKETS 32768

struct saved_names {
	uint64_t slot_of_pid, pid_of_slot, names, slots;
};

static struct saved_names locate(struct target *target)
{
	uint64_t saved = target_variable(target, "savedcmd", target->word_size).value;

	if (!saved)
		return (struct saved_names){ target_symbol(target, "map_pid_to_cmdline").value,
					     target_symbol(target, "map_cmdline_to_pid").value,
					     target_symbol(target, "saved_cmdlines").value,
					     STATIC_SLOTS };

	/* The member was a pointer and became a flexible array, under the same name. */
	const struct member *names = field_member(target, COMMS_NAMES);
	bool is_pointer = names && names->size == target->word_size;

	return (struct saved_names){
		field_address(target, saved, COMMS_SLOT_OF_PID),
		field_pointer(target, saved, COMMS_PID_OF_SLOT),
		is_pointer ? field_pointer(target, saved, COMMS_NAMES)
			   : field_address(target, saved, COMMS_NAMES),
		min_u64(field_read(target, saved, COMMS_SLOT_COUNT).value, MAX_SLOTS),
	};
}

static void remember(struct comms *comms, uint32_t pid, const char *raw)
{
	struct scope *scope = comms->target->scope;

	map_put(scope, &comms->by_pid, pid,
		(void *)mask_program(comms->target->mask, text_escape(scope, raw, COMM_SIZE)));
}

static void load(struct comms *comms)
{
	struct target *target = comms->target;
	struct saved_names saved = locate(target);
	struct task_entry task;

	comms->loaded = true;
	for (size_t i = 0; target->ops->task(target->context, i, &task); i++)
		remember(comms, (uint32_t)task.pid, task.comm);
	for (uint64_t slot = 0; saved.pid_of_slot && slot < saved.slots; slot++) {
		struct maybe pid = target_uint(target, saved.pid_of_slot + 4 * slot, 4);
		struct maybe back =
			target_uint(target, saved.slot_of_pid + 4 * (pid.value % PID_BUCKETS), 4);
		char raw[COMM_SIZE];

		if (pid.known && back.known && back.value == slot &&
		    target_read(target, saved.names + COMM_SIZE * slot, raw, sizeof(raw)))
			remember(comms, (uint32_t)pid.value, raw);
	}
	remember(comms, 0, "<idle>");
}

const char *comm_lookup(struct comms *comms, int32_t pid)
{
	if (!comms->loaded)
		load(comms);
	return map_get(&comms->by_pid, (uint32_t)pid);
}

const char *comm_of(struct comms *comms, int32_t pid)
{
	const char *comm = comm_lookup(comms, pid);

	return comm ? comm : "<...>";
}
