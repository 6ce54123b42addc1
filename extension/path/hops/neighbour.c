// SPDX-License-Identifier: GPL-2.0-or-later
/* The next hop's entry in the ARP or ND table. */
#include <net/if.h>

#include "path/walk.h"

/* An entry stays FAILED until a packet needs it, so an old failure says nothing of now. */
#define FAILURE_HOLDS (120 * NS_PER_SEC)
/* Its first request may still be on the way. */
#define RESOLVING_TAKES NS_PER_SEC

static bool is_on_this_machine(const struct walk *walk)
{
	const struct net_device *out = walk->out;

	if (out->peer)
		return device_with_address(walk->snapshot, out->peer->net, &walk->target.ip);
	vec_each(port, &out->lowers)
		if ((*port)->peer && address_on((*port)->peer, &walk->target.ip))
			return true;
	return false;
}

static void judge_entry(struct walk *walk, const struct neighbour *entry, const char *text)
{
	bool has_failed = entry->state == NUD_FAILED || entry->has_answered ||
			  at_least(entry->created_age, RESOLVING_TAKES);

	walk->path->has_static_neighbour |= entry->state == NUD_PERMANENT;
	if (entry->state & (NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PERMANENT | NUD_NOARP)) {
		hop_passes(walk, "neighbour", walk->out, "%s", text);
	} else if (!(entry->state & (NUD_FAILED | NUD_INCOMPLETE)) || !has_failed ||
		   at_least(entry->updated_age, FAILURE_HOLDS) || walk->failed_neighbour) {
		hop_may_drop(walk, "neighbour", walk->out,
			     "%s for %s, so whether it answers is not known", text,
			     format_duration(entry->updated_age).text);
	} else if (!walk->is_scouting) {
		hop_stops(walk, "neighbour", walk->out, "%s; %s", text,
			  entry->has_answered ? words(walk, "it last answered %s ago",
						      format_duration(entry->confirmed_age).text)
					      : "it has never answered");
		walk->failed_neighbour = walk->path->hops.count;
		walk->failed_at_depth = walk->tunnels.count;
	}
}

static void resolve(struct walk *walk)
{
	const struct net_device *out = walk->out;
	uint64_t flags = field_read(walk->snapshot->target, out->address, DEV_FLAGS).value;
	const struct neighbour *entry = walk_neighbour(walk, out, &walk->target.ip);
	const char *who =
		walk->target.ip.version
			? words(walk, "%s on %s", format_address(&walk->target.ip).text, out->name)
			: "the peer";

	walk->target.mac = entry ? neighbour_address(walk->snapshot, entry) : NULL;
	if (flags & (IFF_NOARP | IFF_LOOPBACK | IFF_POINTOPOINT))
		walk->target.mac = NULL;
	else if (entry)
		judge_entry(walk, entry, words(walk, "%s is %s", who, neighbour_state_name(entry)));
	else if (is_on_this_machine(walk))
		hop_passes(walk, "neighbour", out, "%s has no entry yet, and is on this machine",
			   who);
	else
		hop_may_drop(walk, "neighbour", out,
			     "%s has no entry, so whether it answers is not known", who);
	walk_transmit(walk, out);
}

STEP(AT_NEIGHBOUR, resolve, STEERS);
