// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the namespace forwards what is not for itself. */
#include "netdev/ip_config.h"
#include "path/walk.h"

static void check_forwarding(struct walk *walk)
{
	struct ip_config config = ip_config_read(walk->snapshot, walk->in, walk->packet.version);
	const char *sysctl = walk->packet.version == 4
				     ? words(walk, "net.ipv4.conf.%s.forwarding", walk->in->name)
				     : "net.ipv6.conf.all.forwarding";

	if (walk->is_for_this_host)
		return;
	if (!config.known) {
		hop_may_drop(walk, "forwarding", walk->in, "%s is unreadable", sysctl);
	} else if (config.forwarding) {
		hop_passes(walk, "forwarding", walk->in, "from %s to %s", walk->in->name,
			   walk->out->name);
	} else {
		uint64_t before = snmp_counter(walk->snapshot, walk->net,
					       walk->packet.version == 4 ? "IpForwDatagrams"
									 : "Ip6OutForwDatagrams")
					  .value;

		hop_stops(walk, "forwarding", walk->in, "%s is 0%s%s", sysctl,
			  walk->packet.version == 4 ? ", as net.ipv4.ip_forward=0 leaves it" : "",
			  before ? words(walk,
					 "; the namespace has forwarded %" PRIu64 " packets before",
					 before)
				 : "");
	}
}

STEP(AT_FORWARDING, check_forwarding, FILTERS);
