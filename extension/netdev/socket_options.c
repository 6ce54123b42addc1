// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/socket_options.h"

#include "netdev/programs.h"

static const char *cgroup_program(struct object sock, const char *direction)
{
	struct target *target = sock.target;
	uint64_t cgroup = object_read(sock, "sk_cgrp_data.cgroup sk_cgrp_data.val").value;
	struct maybe index = target_enumerator(target, direction + strlen("BPF_"));

	if (!index.known)
		index = target_enumerator(target, direction);
	/* Before 5.15 the word held the classid and the priority instead, if its low bit was set.
	 */
	if (!index.known || (cgroup & 1))
		return NULL;
	return program_name(
		target,
		object_number(object_find(object_at(target, NULL, "cgroup", cgroup & ~UINT64_C(3)),
					  "bpf.effective[#].items[0].prog", index.value))
			.value);
}

struct socket_options socket_options_read(struct snapshot *snapshot,
					  const struct inet_socket *socket)
{
	struct target *target = snapshot->target;
	struct object inet = object_at(target, NULL, "inet_sock", socket->address),
		      sock = object_get(inet, "sk");
	struct socket_options options = {
		.queue = NO_INDEX,
		.bound_to = (int32_t)object_read(sock, "__sk_common.skc_bound_dev_if").value
	};

	if (socket->kind == SOCKET_WAITING || socket->kind == SOCKET_REQUEST) {
		options.mark = socket->kind == SOCKET_REQUEST
				       ? known(0)
				       : object_read(object_at(target, NULL, "inet_timewait_sock",
							       socket->address),
						     "tw_mark");
		return options;
	}

	struct maybe queue = object_read(sock, "__sk_common.skc_tx_queue_mapping");
	struct maybe transparent = target_enumerator(target, "INET_FLAGS_TRANSPARENT");

	options.mark = object_read(sock, "sk_mark");
	options.uid = object_read(sock, "sk_uid");
	options.tos = (uint8_t)object_read(inet, socket->src.version == 6 ? "pinet6.tclass" : "tos")
			      .value;
	options.last_ingress =
		(int32_t)object_read(inet, "sk.sk_rx_dst_ifindex rx_dst_ifindex").value;
	options.queue = queue.known && queue.value < UINT16_MAX ? (int32_t)queue.value : NO_INDEX;
	options.is_transparent =
		transparent.known
			? object_bit(object_get(inet, "inet_flags"), transparent.value).value
			: object_read(inet, "transparent").value;
	options.is_ipv6_only =
		object_read(inet, "sk.__sk_common.skc_ipv6only pinet6.ipv6only").value;
	options.has_xfrm_policy =
		object_read(sock, "sk_policy[0]").value || object_read(sock, "sk_policy[1]").value;
	options.has_received = object_read(sock, "sk_napi_id").value > target->cpu_count;
	options.egress_program = cgroup_program(sock, "BPF_CGROUP_INET_EGRESS");
	options.ingress_program = cgroup_program(sock, "BPF_CGROUP_INET_INGRESS");
	if (!options.ingress_program)
		options.ingress_program =
			program_name(target, object_read(sock, "sk_filter.prog").value);
	return options;
}

/* The user's registers lie at the end of the stack. x86's FRED leaves two words behind them. */
static struct maybe system_call_number(struct target *target, const struct task *task)
{
	const uint64_t user_code_segment = 0x33;
	uint64_t end = field_pointer(target, task->address, TASK_STACK) + target->stack_size;
	struct object registers =
		object_at(target, NULL, "pt_regs", end - target_type_size(target, "pt_regs"));

	if (object_get(registers, "syscallno").type)
		return object_read(registers, "syscallno");
	for (int tries = 0; tries < 2; tries++, registers.address -= 2 * target->word_size)
		if ((uint16_t)object_read(registers, "cs").value == user_code_segment)
			return object_read(registers, "orig_ax");
	return UNKNOWN;
}

const char *task_system_call(struct snapshot *snapshot, const struct task *task)
{
	const uint64_t most_calls = 1024;
	struct target *target = snapshot->target;
	struct maybe number = system_call_number(target, task),
		     table = target_symbol(target, "sys_call_table");

	if (!number.known || number.value >= most_calls || !table.known)
		return NULL;

	const char *name =
		target_symbolize(
			target,
			target_word(target, table.value + number.value * target->word_size).value)
			->name;
	const char *prefix = name ? strstr(name, "sys_") : NULL;

	return prefix ? prefix + strlen("sys_") : NULL;
}

uint64_t task_age(struct snapshot *snapshot, const struct task *task)
{
	struct object object = object_at(snapshot->target, NULL, "task_struct", task->address);

	return clock_monotonic_age(snapshot, object_read(object, "start_time").value);
}
