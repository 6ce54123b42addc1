// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/unevaluated.h"

/* With the types loaded there would be an answer, so on a host gone silent a `clear` says too much.
 */
static bool hides_a_silence(struct context *context, const struct hop *hop)
{
	const struct connection_group *group = connections_of_netns(context->connections, hop->net);

	return same_text(hop->name, "netfilter") && hop->is_unread && group && group->all.count &&
	       !netns_was_answered(context->connections, hop->net, shortest_wait(context->host));
}

static void doubt_unread(struct context *context, const struct hop *hop)
{
	JUDGE(context, at_object(hop->device, hop->net, hop->name),
	      suspect(context,
		      "no connection has been answered of late, and the firewall was not read: %s",
		      hop->evidence));
}

static const char *format_unknown(struct context *context, const struct hop *hop)
{
	return hop->ends_walk
		       ? compose(context, "%s; the hops beyond it are not followed", hop->evidence)
		       : hop->evidence;
}

static void list_unknown_peers(struct context *context, const char *hop, const char *evidence)
{
	list_unchecked(context, at_object(NULL, 0, "unknown peers"), "flows with unknown peers",
		       compose(context,
			       "the peers of some ports or forwarded flows are not known, and the "
			       "hop %s may stop them: %s",
			       hop, evidence));
}

void list_unevaluated(struct context *context, const struct blocks *blocks)
{
	static const char *const programs[][2] = {
		[HOOK_NETFILTER] = { "the firewall",
				     "the firewall's rules cannot be read on this kernel" },
		[HOOK_TC] = { "tc", "tc's classifiers and programs are not evaluated" },
		[HOOK_XDP] = { "XDP", "XDP programs are not evaluated" },
		[HOOK_OVS] = { "Open vSwitch", "Open vSwitch's flows are not evaluated" },
	};

	vec_each(hook, &context->state->hooks.all)
		list_unchecked(context, at_object(hook->device, hook->net, programs[hook->kind][0]),
			       programs[hook->kind][0], programs[hook->kind][1]);
	vec_each(entry, &blocks->unknown) {
		const struct hop *hop = *entry;

		if (hides_a_silence(context, hop))
			doubt_unread(context, hop);
		else if (!text_in_list(hop->name, "tc xdp openvswitch"))
			list_unchecked(context, at_object(hop->device, hop->net, hop->name),
				       same_text(hop->name, "netfilter") ? "part of the firewall"
									 : hop->name,
				       format_unknown(context, hop));
	}
	if (blocks->depends_on_peer && hides_a_silence(context, blocks->depends_on_peer))
		doubt_unread(context, blocks->depends_on_peer);
	else if (blocks->depends_on_peer)
		list_unknown_peers(context, blocks->depends_on_peer->name,
				   format_unknown(context, blocks->depends_on_peer));
	if (blocks->has_unknown_peers && context->state->routes.has_refusals)
		list_unknown_peers(context, "route", "some routes refuse their packets");
	if (blocks->left_flows_out)
		list_unchecked(context, AT_MACHINE, "some flows",
			       "there are more flows than are followed; `why` follows any");
}
