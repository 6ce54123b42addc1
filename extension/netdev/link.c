// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/bond.h"
#include "netdev/tables.h"
#include "util/text.h"

#define IF_OPER_DOWN 2

static const struct offload {
	const char *name, *bits[3];
} offloads[] = {
	{ "rx", { "NETIF_F_RXCSUM_BIT" } },
	{ "tx", { "NETIF_F_HW_CSUM_BIT", "NETIF_F_IP_CSUM_BIT", "NETIF_F_IPV6_CSUM_BIT" } },
	{ "sg", { "NETIF_F_SG_BIT" } },
	{ "tso", { "NETIF_F_TSO_BIT", "NETIF_F_TSO6_BIT" } },
	{ "gso", { "NETIF_F_GSO_BIT" } },
	{ "gro", { "NETIF_F_GRO_BIT" } },
	{ "lro", { "NETIF_F_LRO_BIT" } },
	{ "rxvlan", { "NETIF_F_HW_VLAN_CTAG_RX_BIT" } },
	{ "txvlan", { "NETIF_F_HW_VLAN_CTAG_TX_BIT" } },
	{ "ntuple", { "NETIF_F_NTUPLE_BIT" } },
	{ "rxhash", { "NETIF_F_RXHASH_BIT" } },
};

/* False if a bit is unknown. */
static bool find_offload_masks(struct target *target, uint64_t *masks)
{
	for (size_t i = 0; i < COUNT_OF(offloads); i++) {
		for (size_t j = 0; j < COUNT_OF(offloads[i].bits) && offloads[i].bits[j]; j++) {
			struct maybe bit = target_enumerator(target, offloads[i].bits[j]);

			if (!bit.known)
				return false;
			masks[i] |= UINT64_C(1) << (bit.value & 63);
		}
	}
	return true;
}

struct address_search {
	struct target *target;
	struct link *link;
};

static bool add_address(struct address_search *search, uint64_t entry, uint8_t version)
{
	struct target *target = search->target;
	uint64_t at = field_address(target, entry, version == 4 ? IFA4_LOCAL : IFA6_ADDRESS);
	uint64_t prefix = field_read(target, entry, version == 4 ? IFA_PREFIX : IFA6_PREFIX).value;
	struct link_address address = {
		address_read(target, at, version), (uint8_t)prefix,
		version == 6 ? (uint32_t)field_read(target, entry, IFA6_FLAGS).value : 0
	};

	if (address_is_any(&address.ip) || prefix > (version == 4 ? 32 : 128))
		return false;
	*vec_push(target->scope, &search->link->addresses) = address;
	return true;
}

static bool add_address4(void *context, uint64_t entry)
{
	return add_address(context, entry, 4);
}

static bool read_addresses(struct target *target, struct net_device *device)
{
	struct address_search search = { target, &device->link };
	struct maybe ipv4 = field_read(target, device->address, DEV_IPV4);
	uint64_t ipv6 = field_pointer(target, device->address, DEV_IPV6);
	const struct member *next = field_member(target, IFA_NEXT);
	struct addresses entries = { 0 };

	if (!ipv4.known || !next)
		return false;

	struct buckets chain = { field_address(target, ipv4.value, IPV4_ADDRESSES), 1,
				 target->word_size, next->offset, .links_entries = true };
	bool whole = !ipv4.value || buckets_walk(target, chain, add_address4, &search);

	uint64_t head = field_address(target, ipv6, IPV6_ADDRESSES);

	if (ipv6 && !known_zero(list_is_linked(target, head)))
		whole &= list_collect(target, head, IFA6_LINK, MAX_ENTRIES, &entries);
	vec_each(entry, &entries)
		whole &= add_address(&search, *entry, 6);
	scope_free(target->scope, entries.items);
	return whole;
}

static void read_link(struct target *target, struct net_device *device)
{
	static const char *const states[] = { "UNKNOWN", "NOTPRESENT", "DOWN", "LOWERLAYERDOWN",
					      "TESTING", "DORMANT",    "UP" };
	struct link *link = &device->link;
	uint64_t address = device->address;
	/* The member keeps its last value while the device is down. */
	struct maybe state =
		device->up.value ? field_read(target, address, DEV_OPERSTATE) : known(IF_OPER_DOWN);

	link->mac = hardware_address_read(target, field_pointer(target, address, DEV_MAC),
					  field_read(target, address, DEV_MAC_LENGTH).value);
	link->operstate =
		state.known && state.value < COUNT_OF(states) ? states[state.value] : NULL;
	link->mtu = field_read(target, address, DEV_MTU);
	link->carrier_ups = field_read(target, address, DEV_CARRIER_UPS);
	link->carrier_downs = field_read(target, address, DEV_CARRIER_DOWNS);
	link->carrier_changes = link->carrier_ups.known
					? known(link->carrier_ups.value + link->carrier_downs.value)
					: field_read(target, address, DEV_CARRIER_CHANGES);
	link->addresses_known = read_addresses(target, device);
	if (same_text(device->driver, "vlan"))
		link->vlan_id =
			object_read(module_object(target, "8021q", "vlan_dev_open", "vlan_dev_priv",
						  device_private(target, device)),
				    "vlan_id");
	if (text_in_list(device->driver, "bond team"))
		link->bond = bond_read(target, device);
}

void links_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	uint64_t masks[COUNT_OF(offloads)] = { 0 };

	if (snapshot->links_searched)
		return;
	snapshot->links_searched = true;

	bool masks_known = find_offload_masks(target, masks);

	vec_each(device, &snapshot->devices->all) {
		struct maybe features = field_read(target, device->address, DEV_FEATURES);

		/* The state is unknown if the net_device's page is not what it was. */
		if (!device->up.known || target_cancelled(target))
			continue;
		read_link(target, device);
		device->link.offloads_known = masks_known && features.known;
		for (size_t i = 0; masks_known && i < COUNT_OF(offloads); i++)
			if (features.value & masks[i])
				*vec_push(target->scope, &device->link.offloads) = offloads[i].name;
	}
}
