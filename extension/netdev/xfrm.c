// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/xfrm.h"

#include <arpa/inet.h>
#include <linux/xfrm.h>

#include "netdev/tables.h"

#define MAX_XFRM_ENTRIES 1000000
#define XFRM_STATE_VALID 2
#define DEFAULT_IS_BLOCK 1

static uint8_t version_of(struct object holder, const char *family)
{
	return object_read(holder, family).value == FAMILY_IPV6 ? 6 : 4;
}

static struct ip_address read_address(struct object holder, const char *path, uint8_t version)
{
	struct ip_address address =
		address_read(holder.target, object_get(holder, path).address, version);

	return address_is_any(&address) ? (struct ip_address){ 0 } : address;
}

/* A template has these members itself, and a state in its `props`. */
static struct xfrm_transform read_transform(struct object id, struct object properties,
					    uint8_t version)
{
	uint32_t spi = 0;

	target_read(id.target, object_get(id, "spi").address, &spi, sizeof(spi));
	return (struct xfrm_transform){
		.source = read_address(properties, "saddr", version),
		.destination = read_address(id, "daddr", version),
		.spi = ntohl(spi),
		.reqid = (uint32_t)object_read(properties, "reqid").value,
		.protocol = (uint8_t)object_read(id, "proto").value,
		.is_tunnel = object_read(properties, "mode").value != XFRM_MODE_TRANSPORT,
		.is_optional = object_read(properties, "optional").value,
	};
}

static struct ip_prefix read_prefix(struct object selector, const char *address, const char *length,
				    uint8_t version)
{
	return (struct ip_prefix){ address_read(selector.target,
						object_get(selector, address).address, version),
				   (uint8_t)min_u64(object_read(selector, length).value, 128) };
}

static void add_policy(struct xfrm *xfrm, struct object policy)
{
	struct object selector = object_get(policy, "selector"),
		      first = object_get(policy, "xfrm_vec[0]");
	uint8_t version = version_of(policy, "family");
	uint32_t index = (uint32_t)object_read(policy, "index").value;

	/* The low bits of the index are the direction. A dump in progress puts a dead entry here.
	 */
	if (object_read(policy, "walk.dead").value || index % 8 >= XFRM_POLICY_MAX ||
	    object_read(policy, "if_id").value)
		return;
	*vec_push(policy.target->scope, &xfrm->policies) = (struct xfrm_rule){
		.source = read_prefix(selector, "saddr", "prefixlen_s", version),
		.destination = read_prefix(selector, "daddr", "prefixlen_d", version),
		.sport = object_port(object_get(selector, "sport")),
		.sport_mask = object_port(object_get(selector, "sport_mask")),
		.dport = object_port(object_get(selector, "dport")),
		.dport_mask = object_port(object_get(selector, "dport_mask")),
		.protocol = (uint8_t)object_read(selector, "proto").value,
		.direction = index % 8,
		.priority = (uint32_t)object_read(policy, "priority").value,
		.index = index,
		.mark = (uint32_t)object_read(policy, "mark.v").value,
		.mark_mask = (uint32_t)object_read(policy, "mark.m").value,
		.ifindex = (int32_t)object_read(selector, "ifindex").value,
		.blocks = object_read(policy, "action").value == XFRM_POLICY_BLOCK,
		.template_count = (uint8_t)object_read(policy, "xfrm_nr").value,
		.first_template = read_transform(object_get(first, "id"), first,
						 version_of(first, "encap_family")),
	};
}

static void add_state(struct xfrm *xfrm, struct object state)
{
	struct xfrm_transform *read = vec_push(state.target->scope, &xfrm->states);

	*read = read_transform(object_get(state, "id"), object_get(state, "props"),
			       version_of(state, "props.family"));
	read->is_valid = object_read(state, "km.state").value == XFRM_STATE_VALID;
	read->sport = object_port(object_get(state, "encap.encap_sport"));
	read->dport = object_port(object_get(state, "encap.encap_dport"));
}

static void read_list(struct xfrm *xfrm, struct object head, const char *type, const char *link,
		      void (*add)(struct xfrm *, struct object))
{
	struct target *target = head.target;
	struct object entry = object_at(target, NULL, type, 0);
	struct addresses entries = { 0 };

	if (!entry.type)
		table_lacks_types(target, &xfrm->table, NULL);
	else if (!list_collect_at(target, head.address, object_offset(entry, link).value,
				  MAX_XFRM_ENTRIES, &entries))
		table_is_damaged(target, &xfrm->table, "the list of IPsec policies or states",
				 head.address);
	vec_each(address, &entries) {
		entry.address = *address;
		add(xfrm, entry);
	}
}

const struct xfrm *xfrm_of(struct snapshot *snapshot, uint64_t net)
{
	struct target *target = snapshot->target;
	struct xfrm *xfrm = map_get(&snapshot->xfrms, net);

	if (xfrm)
		return xfrm;
	xfrm = scope_new(target->scope, struct xfrm);
	map_put(target->scope, &snapshot->xfrms, net, xfrm);
	table_begin(&xfrm->table);

	struct object part = object_get(object_at(target, NULL, "net", net), "xfrm");

	if (!part.type)
		return xfrm;
	for (uint64_t direction = 0; direction < XFRM_POLICY_MAX; direction++)
		xfrm->blocks_by_default[direction] =
			object_number(object_find(part, "policy_default[#]", direction)).value ==
			DEFAULT_IS_BLOCK;
	read_list(xfrm, object_get(part, "policy_all"), "xfrm_policy", "walk.all", add_policy);
	if (xfrm->policies.count)
		read_list(xfrm, object_get(part, "state_all"), "xfrm_state", "km.all", add_state);
	return xfrm;
}
