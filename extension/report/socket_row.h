// SPDX-License-Identifier: GPL-2.0-or-later
/* One socket, and the totals of many, for `sockets` and `summary`. */
#pragma once

#include "report/request.h"

/* Worst first. */
enum trouble {
	TROUBLE_BLOCKED_HERE,
	TROUBLE_RETRANSMITTING,
	TROUBLE_ACCEPT_QUEUE,
	TROUBLE_FULL,
	TROUBLE_ZERO_WINDOW,
	TROUBLE_DROPS,
	NO_TROUBLE
};

struct socket_list {
	const struct inet_socket **items;
	size_t count, capacity;
};

enum trouble socket_trouble(const struct inet_socket *socket);
/* NULL if it has none. */
const char *socket_trouble_text(struct scope *scope, const struct inet_socket *socket);
/* Worst first. */
void sockets_sort(struct socket_list *sockets);

/* Those that the filters let through. Reads the sockets. */
struct socket_list request_sockets(struct request *request);

/* `width` is that of an address with its port. */
void socket_print_titles(struct writer writer, size_t width);
void socket_print(struct request *request, const struct inet_socket *socket, size_t width);

/* The text of the first has the protocols and states, and that of the second the troubles. */
struct socket_totals {
	const char *states, *troubles;
};

/* In JSON, adds them to the open object. */
struct socket_totals socket_totals(struct request *request, const struct socket_list *sockets);

/* By the selectors of programs, addresses, ports and protocols. */
bool filter_socket(const struct filter *filter, const struct inet_socket *socket);
