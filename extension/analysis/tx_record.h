// SPDX-License-Identifier: GPL-2.0-or-later
/* What a device has shown that it can send, so that a stuck packet can be held against it. */
#pragma once

#include "analysis/tx_packet.h"
#include "netdev/skb.h"

struct tx_record {
	uint64_t count;
	uint32_t longest;
	uint16_t smallest_gso_size, largest_gso_size;
	bool had_vlan, had_checksum, had_vlan_and_checksum;
};

/* Takes note of a packet if the device completed it, and the trace has its offloads. */
static inline void tx_record_add(struct tx_record *record, const struct tx_packet *packet)
{
	const struct offload *offload = &packet->offload;
	bool has_checksum = offload->ip_summed == CHECKSUM_PARTIAL;

	if (packet->outcome != TX_FREED || packet->started == NO_TIME || packet->outlived_timeout)
		return;
	record->count++;
	record->longest = (uint32_t)max_u64(record->longest, packet->len);
	record->had_vlan |= offload->vlan_tagged != 0;
	record->had_checksum |= has_checksum;
	record->had_vlan_and_checksum |= offload->vlan_tagged && has_checksum;
	if (!offload->gso_size)
		return;
	if (!record->largest_gso_size || offload->gso_size < record->smallest_gso_size)
		record->smallest_gso_size = offload->gso_size;
	record->largest_gso_size = (uint16_t)max_u64(record->largest_gso_size, offload->gso_size);
}

/* "against the 42 that completed, it is the first with GSO, ..."; NULL if nothing sets it apart. */
const char *tx_difference(struct scope *scope, const struct tx_record *record,
			  const struct tx_packet *packet);
