// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/limit.h"

struct limit *limit_add(struct snapshot *snapshot, enum limit_kind kind, const char *sysctl,
			const char *unit, uint64_t net)
{
	struct limit *limit = vec_push(snapshot->target->scope, &snapshot->limits.all);

	*limit = (struct limit){ .kind = kind,
				 .name = strrchr(sysctl, '.') + 1,
				 .sysctl = sysctl,
				 .unit = unit,
				 .net = net,
				 .netns = field_read(snapshot->target, net, NET_INODE) };
	return limit;
}

void limit_charge(struct scope *scope, struct limit *limit, struct map *totals,
		  const struct inet_socket *socket, uint64_t amount)
{
	if (!socket->holders.count || !amount)
		return;

	const struct process *process = socket->holders.items[0].process;
	uint64_t *total = map_get(totals, (uintptr_t)process);

	if (!total) {
		total = scope_new(scope, uint64_t);
		map_put(scope, totals, (uintptr_t)process, total);
	}
	*total += amount;
	if (*total > limit->top_use) {
		limit->top_use = *total;
		limit->top_user = process;
	}
}
