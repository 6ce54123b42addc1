// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/fib_text.h"

#define MAX_HOPS_SHOWN 16

#define ADD(...) (text = scope_printf(scope, "%s%s", text, scope_printf(scope, __VA_ARGS__)))

const char *format_table(struct scope *scope, uint32_t table)
{
	static const char *const names[] = { "default", "main", "local" };

	return table >= RT_TABLE_DEFAULT && table <= RT_TABLE_LOCAL
		       ? names[table - RT_TABLE_DEFAULT]
		       : scope_printf(scope, "%u", table);
}

const char *route_type_name(uint8_t type)
{
	static const char *const names[] = { "none",	 "unicast",   "local",	   "broadcast",
					     "anycast",	 "multicast", "blackhole", "unreachable",
					     "prohibit", "throw",     "nat",	   "xresolve" };

	return type < COUNT_OF(names) ? names[type] : "?";
}

const char *format_next_hop(struct scope *scope, const struct next_hop *hop)
{
	return scope_printf(scope, "%s%s%s%sdev %s%s%s", hop->has_encap ? "encap " : "",
			    hop->gateway.version ? "via " : "",
			    hop->gateway.version ? format_address(&hop->gateway).text : "",
			    hop->gateway.version ? " " : "", hop->device ? hop->device->name : "?",
			    hop->dead ? " dead" : "", hop->link_down ? " linkdown" : "");
}

const char *format_fib_route(struct scope *scope, const struct route *route)
{
	static const char *const protocols[] = {
		[RTPROT_REDIRECT] = "redirect", [RTPROT_KERNEL] = "kernel",
		[RTPROT_STATIC] = "static",	[RTPROT_RA] = "ra",
		[RTPROT_ZEBRA] = "zebra",	[RTPROT_BIRD] = "bird",
		[RTPROT_DHCP] = "dhcp"
	};
	bool has_hops = route->type < RTN_BLACKHOLE;
	const char *text = route->type == RTN_UNICAST
				   ? ""
				   : scope_printf(scope, "%s ", route_type_name(route->type));

	ADD("%s", route->to.length ? format_prefix(&route->to).text : "default");
	if (route->has_source_prefix)
		ADD(" from some sources");
	if (route->nexthop_id)
		ADD(" nhid %u", route->nexthop_id);
	if (route->tos)
		ADD(" tos 0x%02x", route->tos);
	if (has_hops && route->hops.count == 1)
		ADD(" %s", format_next_hop(scope, route->hops.items));
	if (route->table != RT_TABLE_MAIN)
		ADD(" table %s", format_table(scope, route->table));
	if (route->protocol < COUNT_OF(protocols) && protocols[route->protocol])
		ADD(" proto %s", protocols[route->protocol]);
	else if (route->protocol != RTPROT_BOOT)
		ADD(" proto %u", route->protocol);
	if (route->scope >= RT_SCOPE_LINK)
		ADD(" scope %s", route->scope == RT_SCOPE_LINK ? "link" : "host");
	if (route->preferred_source.version)
		ADD(" src %s", format_address(&route->preferred_source).text);
	if (route->metric || route->to.address.version == 6)
		ADD(" metric %u", route->metric);
	for (size_t i = 0;
	     has_hops && route->hops.count > 1 && i < min_u64(route->hops.count, MAX_HOPS_SHOWN);
	     i++)
		ADD(" nexthop %s", format_next_hop(scope, &route->hops.items[i]));
	if (route->hops.count > MAX_HOPS_SHOWN)
		ADD(" and %zu more", route->hops.count - MAX_HOPS_SHOWN);
	return text;
}

static const char *format_ports(struct scope *scope, const char *word, struct number_range ports)
{
	if (!ports.last)
		return "";
	return scope_printf(scope, ports.first == ports.last ? " %s %u" : " %s %u-%u", word,
			    ports.first, ports.last);
}

const char *format_policy_rule(struct scope *scope, const struct policy_rule *rule)
{
	const char *text =
		scope_printf(scope, "%u: %sfrom %s", rule->priority, rule->inverted ? "not " : "",
			     rule->from.length ? format_prefix(&rule->from).text : "all");

	if (rule->to.length)
		ADD(" to %s", format_prefix(&rule->to).text);
	if (rule->tos)
		ADD(" tos 0x%02x", rule->tos);
	if (rule->mark_mask)
		ADD(rule->mark_mask == UINT32_MAX ? " fwmark %#x" : " fwmark %#x/%#x", rule->mark,
		    rule->mark_mask);
	if (rule->iif_name)
		ADD(" iif %s%s", rule->iif_name, rule->iif < 0 ? " [detached]" : "");
	if (rule->oif_name)
		ADD(" oif %s%s", rule->oif_name, rule->oif < 0 ? " [detached]" : "");
	if (rule->uids.first || rule->uids.last != UINT32_MAX)
		ADD(" uidrange %u-%u", rule->uids.first, rule->uids.last);
	if (rule->protocol)
		ADD(" ipproto %s", format_protocol(rule->protocol).text);
	ADD("%s%s", format_ports(scope, "sport", rule->sports),
	    format_ports(scope, "dport", rule->dports));
	if (rule->unread)
		ADD(" (and %s)", rule->unread);
	if (rule->action == FR_ACT_TO_TBL)
		ADD(" lookup %s",
		    rule->is_l3mdev ? "[l3mdev-table]" : format_table(scope, rule->table));
	else if (rule->action == FR_ACT_GOTO)
		ADD(" goto %u", rule->goto_priority);
	else
		ADD(" %s", rule->action == FR_ACT_NOP ? "nop" : route_type_name(rule->action));
	if (rule->suppress_prefix_length >= 0)
		ADD(" suppress_prefixlength %d", rule->suppress_prefix_length);
	return text;
}
