// SPDX-License-Identifier: GPL-2.0-or-later
/* The `sockets` view: troubled ones first, and the rest counted by process and state. */
#include <stdio.h>

#include "report/socket_row.h"
#include "report/views.h"

#define MAX_IN_FULL 24
#define MAX_GROUPS 12
#define NARROWEST_ADDRESS 15

struct group {
	const char *title;
	size_t count;
};

static int largest_first(const void *a, const void *b)
{
	const struct group *x = a, *y = b;

	return x->count != y->count ? compare_u64(y->count, x->count) : strcmp(x->title, y->title);
}

static void print_groups(struct request *request, const struct socket_list *sockets, size_t first)
{
	struct intern_table titles = { 0 };
	VEC(struct group) groups = { 0 };
	size_t rest = sockets->count - first;

	for (size_t i = first; i < sockets->count; i++) {
		const struct inet_socket *socket = sockets->items[i];
		char title[128];
		int length = snprintf(title, sizeof(title), "%s %-10s %s",
				      socket->is_tcp ? "tcp" : "udp", socket_state_name(socket),
				      socket->holders.count ? socket->holders.items->process->comm
							    : "(no process)");
		uint32_t id = intern(request->scope, &titles, title, (size_t)length);
		struct group *group = vec_reach(request->scope, &groups, id - 1);

		*group = (struct group){ intern_bytes(&titles, id), group->count + 1 };
	}
	vec_sort(&groups, largest_first);
	out_printf(request->out, "\n%zu %ssocket%s, which `all`, port= or pid= shows:\n", rest,
		   first ? "more " : "", plural(rest));
	for (size_t i = 0; i < groups.count && i < MAX_GROUPS; i++) {
		out_printf(request->out, "%8zu %s\n", groups.items[i].count, groups.items[i].title);
		rest -= groups.items[i].count;
	}
	if (rest)
		out_printf(request->out, "%8zu others\n", rest);
}

static size_t count_in_full(const struct request *request, const struct socket_list *sockets)
{
	const struct filter *filter = &request->settings.filter;
	bool picked = filter_has_sockets(filter);
	size_t count = 0;

	if (request->json || request->settings.all)
		return sockets->count;
	while (count < sockets->count && count < MAX_IN_FULL &&
	       (picked || socket_trouble(sockets->items[count]) != NO_TROUBLE))
		count++;
	return count;
}

static size_t widest_address(const struct socket_list *sockets, size_t count)
{
	size_t width = NARROWEST_ADDRESS;

	for (size_t i = 0; i < count; i++) {
		const struct inet_socket *socket = sockets->items[i];

		width = max_u64(width, strlen(format_endpoint(&socket->src, socket->sport).text));
		width = max_u64(width, strlen(format_endpoint(&socket->dst, socket->dport).text));
	}
	return width;
}

void view_sockets(struct request *request)
{
	struct socket_list sockets = request_sockets(request);
	const struct snapshot *snapshot = request->snapshot;
	struct writer writer = request_writer(request);

	if (!snapshot->inet.table.known) {
		print_string(writer, "sockets", NULL, NULL);
		request_fail(request,
			     scope_printf(request->scope, "the sockets cannot be listed: %s",
					  snapshot->inet.table.problem));
		return;
	}
	if (!snapshot->files.table.known)
		warn(request->target->warnings, "the sockets' owners are unknown: %s",
		     snapshot->files.table.problem);
	sockets_sort(&sockets);

	size_t shown = count_in_full(request, &sockets);
	size_t width = request->json ? 0 : widest_address(&sockets, shown);

	if (!request->json) {
		struct socket_totals totals = socket_totals(request, &sockets);

		out_wrapped(request->out, "sockets", strlen("troubled  "), totals.states);
		out_wrapped(request->out, "troubled", strlen("troubled  "),
			    totals.troubles ? totals.troubles : "none");
	}
	if (shown) {
		print_text(writer, "\n");
		socket_print_titles(writer, width);
	}
	open_array(writer, "sockets");
	for (size_t i = 0; i < shown && !request->out->failed; i++)
		socket_print(request, sockets.items[i], width);
	close_array(writer);
	if (shown < sockets.count)
		print_groups(request, &sockets, shown);
}
