// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"
#include "util/text.h"

#define TASK_INTERRUPTIBLE 1
#define TASK_UNINTERRUPTIBLE 2
#define TASK_STOPPED_OR_TRACED 12
#define TASK_NOLOAD 0x400
#define TASK_RTLOCK_WAIT 0x1000
#define SCHED_FIFO 1
#define SCHED_RR 2

char task_state(struct target *target, uint64_t task)
{
	struct maybe state = field_read(target, task, TASK_STATE);

	if (known_zero(state))
		return 'R';
	if (state.value & TASK_STOPPED_OR_TRACED)
		return 'T';
	if ((state.value & TASK_UNINTERRUPTIBLE) && (state.value & TASK_NOLOAD))
		return 'I';
	if (state.value & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT))
		return 'D';
	return state.value & TASK_INTERRUPTIBLE ? 'S' : '?';
}

static uint64_t since_stamp(const struct snapshot *snapshot, uint64_t stamp)
{
	return stamp ? elapsed(stamp, snapshot->now) : NO_TIME;
}

/* exec_start is on its run queue's task clock, which lags by interrupt and stolen time. */
static uint64_t time_since_it_ran(const struct snapshot *snapshot, const struct task *task)
{
	struct target *target = snapshot->target;
	uint64_t last_ran = field_read(target, task->address, TASK_LAST_RAN).value;
	uint64_t queue = task->cpu < 0 ? 0 : clock_run_queue(snapshot, (uint32_t)task->cpu);
	struct maybe clock = field_read(target, queue, RQ_CLOCK);
	struct maybe task_clock = field_read(target, queue, RQ_CLOCK_TASK);

	if (!last_ran || !clock.known || !task_clock.known)
		return NO_TIME;
	return since_stamp(snapshot, last_ran + elapsed(task_clock.value, clock.value));
}

uint64_t task_thread_info(struct target *target, uint64_t task)
{
	return field_exists(target, TASK_THREAD_INFO)
		       ? field_address(target, task, TASK_THREAD_INFO)
		       : field_pointer(target, task, TASK_STACK);
}

struct task task_read(const struct snapshot *snapshot, uint64_t address)
{
	struct target *target = snapshot->target;
	struct maybe pid = field_read(target, address, TASK_PID);
	struct task task = { .idle_for = NO_TIME, .running_for = NO_TIME, .waiting_for = NO_TIME };

	task.comm = mask_program(target->mask, field_chars(target, address, TASK_COMM));
	if (!pid.known || !task.comm)
		return task;

	struct maybe cpu = field_read(target, address, TASK_CPU);
	uint64_t policy = field_read(target, address, TASK_POLICY).value;

	if (!cpu.known)
		cpu = field_read(target, task_thread_info(target, address), THREAD_CPU);
	task.real_time = policy == SCHED_FIFO || policy == SCHED_RR;
	task.address = address;
	task.pid = (int32_t)pid.value;
	task.cpu = cpu.known && cpu.value < target->cpu_count ? (int32_t)cpu.value : NO_INDEX;
	task.state = task_state(target, address);
	task.on_cpu = field_read(target, address, TASK_ON_CPU).value;
	task.idle_for = task.on_cpu ? 0 : time_since_it_ran(snapshot, &task);
	if (task.on_cpu && field_exists(target, TASK_ARRIVED))
		task.running_for =
			since_stamp(snapshot, field_read(target, address, TASK_ARRIVED).value);
	else if (task.on_cpu && field_exists(target, TASK_RUN_TIME_BEFORE))
		task.running_for = elapsed(field_read(target, address, TASK_RUN_TIME_BEFORE).value,
					   field_read(target, address, TASK_RUN_TIME).value);
	else if (task.state == 'R')
		task.waiting_for =
			since_stamp(snapshot, field_read(target, address, TASK_QUEUED).value);
	return task;
}

/* arm64 may sign return addresses, in bits that are all ones in an address of the kernel. */
static uint64_t without_signature(const struct target *target, uint64_t word)
{
	const uint64_t signature_bits = UINT64_C(0xffff) << 48;

	return same_text(target->machine, "aarch64") && (word >> 55 & 1) ? word | signature_bits
									 : word;
}

static struct addresses stack_words_from(struct target *target, uint64_t bottom, uint64_t at)
{
	struct addresses words = { 0 };

	for (; bottom && at >= bottom && at - bottom < target->stack_size; at += target->word_size)
		*vec_push(target->scope, &words) = target_word(target, at).value;
	return words;
}

struct addresses task_stack_words(struct target *target, const struct task *task)
{
	return stack_words_from(
		target, field_pointer(target, task->address, TASK_STACK),
		task->on_cpu ? 0 : field_pointer(target, task->address, TASK_STACK_POINTER));
}

struct addresses task_whole_stack(struct target *target, const struct task *task)
{
	uint64_t bottom = field_pointer(target, task->address, TASK_STACK);

	return stack_words_from(target, bottom, bottom);
}

bool functions_include(const struct lines *functions, const char *list)
{
	vec_each(function, functions)
		if (text_in_list(*function, list))
			return true;
	return false;
}

struct lines task_stack_functions(struct target *target, const struct addresses *words)
{
	uint64_t data = target_symbol(target, "_etext").value,
		 end = target_symbol(target, "_end").value;
	struct lines functions = { 0 };

	vec_each(word, words) {
		if (data && *word >= data && *word < end)
			continue;

		const struct symbol *symbol =
			target_symbolize(target, without_signature(target, *word));

		/* A return address is never a function's first byte. */
		if (symbol->name && symbol->offset && !lines_contain(&functions, symbol->name))
			*vec_push(target->scope, &functions) = symbol->name;
	}
	return functions;
}
