// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/filter.h"

#include <fnmatch.h>
#include <netinet/in.h>
#include <stdio.h>

bool pattern_matches(struct device_pattern pattern, const char *name)
{
	if (pattern.as_substring)
		return strstr(name, pattern.text) != NULL;
	return same_text(pattern.text, name) || fnmatch(pattern.text, name, FNM_NOESCAPE) == 0;
}

bool filter_device_name(const struct filter *filter, const char *name)
{
	vec_each(pattern, &filter->devices)
		if (name && pattern_matches(*pattern, name))
			return true;
	return !filter->devices.count;
}

bool filter_device(struct filter *filter, const struct trace *trace, uint32_t name)
{
	if (!filter->devices.count)
		return true;

	uint8_t *answer = vec_reach(trace->scope, &filter->device_answers, name);

	if (!*answer)
		*answer = 1 + filter_device_name(filter, trace_name(trace, name));
	return *answer == 2;
}

bool filter_irq_name(const struct filter *filter, const char *name)
{
	char start[64];

	for (const char *dash = strchr(name, '-'); dash; dash = strchr(dash + 1, '-')) {
		snprintf(start, sizeof(start), "%.*s", (int)(dash - name), name);
		if (filter_device_name(filter, start))
			return true;
	}
	return filter_device_name(filter, name);
}

bool filter_cpu(const struct filter *filter, uint32_t cpu)
{
	vec_each(range, &filter->cpus)
		if (cpu >= range->first && cpu <= range->last)
			return true;
	return !filter->cpus.count;
}

static bool prefix_holds(const struct prefix *prefix, const struct flow *flow,
			 const uint8_t *address)
{
	size_t whole = prefix->bits / 8;
	unsigned rest = prefix->bits % 8;

	if (!prefix->version)
		return true;
	return prefix->version == flow->version && memcmp(prefix->bytes, address, whole) == 0 &&
	       (!rest || (prefix->bytes[whole] ^ address[whole]) >> (8 - rest) == 0);
}

bool filter_flow(const struct filter *filter, const struct flow *flow)
{
	if (!filter_has_addresses(filter))
		return true;
	if (!flow)
		*filter->met_unread_header = true;
	if (!flow || !prefix_holds(&filter->source, flow, flow->source) ||
	    !prefix_holds(&filter->destination, flow, flow->destination))
		return false;
	if (filter->port.known && !flow->has_ports &&
	    (!flow->has_protocol || flow->protocol == IPPROTO_TCP || flow->protocol == IPPROTO_UDP))
		*filter->met_unread_header = true;
	return !filter->port.known ||
	       (flow->has_ports && (flow->source_port == filter->port.value ||
				    flow->destination_port == filter->port.value));
}

bool filter_is_set(const struct filter *filter)
{
	return filter->devices.count || filter->cpus.count || filter->pid.known ||
	       filter->queue.known || filter->since.known || filter->until.known ||
	       filter->slower.known || filter_has_addresses(filter);
}
