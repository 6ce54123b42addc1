// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/ip_config.h"

#include <linux/ip.h>

#include "netdev/tables.h"

/* The array leaves out the unused first setting, and an older kernel's is shorter. */
static uint32_t setting(struct object config, unsigned id)
{
	return (uint32_t)object_number(object_find(config, "data[#]", id - 1)).value;
}

static struct ip_config read_ipv4(struct object own, struct object all)
{
#define EITHER(name) (setting(own, IPV4_DEVCONF_##name) || setting(all, IPV4_DEVCONF_##name))
	return (struct ip_config){
		.known = object_read(own, "data[0]").known && object_read(all, "data[0]").known,
		.forwarding = setting(own, IPV4_DEVCONF_FORWARDING),
		.accept_local = EITHER(ACCEPT_LOCAL),
		.src_valid_mark = EITHER(SRC_VMARK),
		.route_localnet = EITHER(ROUTE_LOCALNET),
		.ignore_link_down = EITHER(IGNORE_ROUTES_WITH_LINKDOWN),
		.disable_policy = EITHER(NOPOLICY),
		.rp_filter = (uint32_t)max_u64(setting(own, IPV4_DEVCONF_RP_FILTER),
					       setting(all, IPV4_DEVCONF_RP_FILTER)),
	};
#undef EITHER
}

struct ip_config ip_config_read(struct snapshot *snapshot, const struct net_device *device,
				uint8_t version)
{
	struct target *target = snapshot->target;
	struct object net = object_at(target, NULL, "net", device->net);
	struct object own = object_get(object_at(target, NULL, "net_device", device->address),
				       version == 4 ? "ip_ptr.cnf" : "ip6_ptr.cnf");

	if (own.behind_null)
		return (struct ip_config){ .known = true, .disabled = true };
	if (version == 4)
		return read_ipv4(own, object_get(net, "ipv4.devconf_all"));

	struct maybe forwarding = object_read(net, "ipv6.devconf_all.forwarding");
	struct maybe disabled = object_read(own, "disable_ipv6");

	return (struct ip_config){
		.known = forwarding.known && disabled.known,
		.disabled = disabled.value,
		.forwarding = forwarding.value || object_read(own, "force_forwarding").value,
		.ignore_link_down = object_read(own, "ignore_routes_with_linkdown").value,
		.disable_policy = object_read(own, "disable_policy").value ||
				  object_read(net, "ipv6.devconf_all.disable_policy").value,
	};
}
