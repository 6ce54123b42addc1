// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/buffer.h"

const char *buffer_title(struct scope *scope, const struct buffer *buffer)
{
	bool top = same_text(buffer->name, TOP_INSTANCE);

	return scope_printf(scope, "%s%s%s", buffer->is_snapshot ? "the snapshot of " : "",
			    top ? "the global buffer" : "instance ", top ? "" : buffer->name);
}

bool buffer_is_damaged(const struct buffer *buffer)
{
	vec_each(ring, &buffer->cpus)
		if (ring->damaged)
			return true;
	return false;
}
