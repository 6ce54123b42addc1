// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/programs.h"

const char *program_name(struct target *target, uint64_t program)
{
	if (!program)
		return NULL;

	struct object aux = object_get(object_at(target, NULL, "bpf_prog", program), "aux");
	const char *name = mask_name(target->mask, "bpf", object_text(object_get(aux, "name")));

	return scope_printf(target->scope, "%s (id %" PRIu64 ")",
			    name && *name ? name : "without a name", object_read(aux, "id").value);
}

/* The bpf_prog, or 0. */
static uint64_t find_xdp_program(struct target *target, const struct net_device *device)
{
	struct object holder = object_at(target, NULL, "net_device", device->address);
	struct object modes = object_get(holder, "xdp_state");

	for (uint64_t mode = 0; mode < object_count(modes); mode++) {
		struct object entity = object_element(modes, mode);
		uint64_t program = object_read(entity, "prog").value;

		program = program ? program : object_read(entity, "link.link.prog").value;
		if (program)
			return program;
	}
	return device->has_xdp ? 0 : object_read(holder, "xdp_prog").value;
}

const char *xdp_program(struct target *target, const struct net_device *device)
{
	uint64_t program = find_xdp_program(target, device);

	return !program && device->has_xdp ? "of an unknown name" : program_name(target, program);
}

/* The stamp counts the time of a suspend, and then lies ahead or gives too young an age. */
uint64_t xdp_program_age(struct snapshot *snapshot, const struct net_device *device)
{
	struct object program = object_at(snapshot->target, NULL, "bpf_prog",
					  find_xdp_program(snapshot->target, device));

	return clock_monotonic_age(snapshot, object_read(program, "aux.load_time").value);
}
