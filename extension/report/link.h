// SPDX-License-Identifier: GPL-2.0-or-later
/* A device's addresses, bond and readers, as `state` and `summary` show them. */
#pragma once

#include "report/request.h"

/* Lines of text, or keys of the device's object. Needs links_read() and taps_read(). */
void link_describe(struct writer writer, const struct net_device *device);

/* "192.0.2.1/24", and so on. */
struct lines link_addresses(struct scope *scope, const struct net_device *device);

/* Those who have a file open; the text has the first few, as "sshd pid 812 fd 3". */
void print_holders(struct writer writer, const char *pattern, const struct holders *holders);

/* "" in the host's namespace, and else " (netns 4026532200)". */
const char *format_foreign_netns(struct request *request, uint64_t net, struct maybe netns);
/* Whether netns= is that namespace, and dev= has a device in it. */
bool request_wants_namespace(struct request *request, uint64_t net, struct maybe netns);
