// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_record.h"

const char *tx_difference(struct scope *scope, const struct tx_record *record,
			  const struct tx_packet *packet)
{
	const struct offload *offload = &packet->offload;
	bool has_checksum = offload->ip_summed == CHECKSUM_PARTIAL;
	struct lines parts = { 0 };

	if (!record->count || packet->started == NO_TIME)
		return NULL;
	if (offload->gso_size && !record->largest_gso_size)
		lines_add(scope, &parts, "the first with GSO");
	else if (offload->gso_size && (offload->gso_size < record->smallest_gso_size ||
				       offload->gso_size > record->largest_gso_size))
		lines_add(scope, &parts, "the first with a gso_size outside %u to %u",
			  record->smallest_gso_size, record->largest_gso_size);
	if (packet->len > record->longest)
		lines_add(scope, &parts, "the largest (they had up to %u bytes)", record->longest);
	if (offload->vlan_tagged && !record->had_vlan)
		lines_add(scope, &parts, "the first with a VLAN tag");
	else if (has_checksum && !record->had_checksum)
		lines_add(scope, &parts, "the first with an offloaded checksum");
	else if (offload->vlan_tagged && has_checksum && !record->had_vlan_and_checksum)
		lines_add(scope, &parts,
			  "the first with both a VLAN tag and an offloaded checksum");
	if (!parts.count)
		return NULL;
	return scope_printf(scope, "against the %" PRIu64 " packet%s that completed, it is %s",
			    record->count, plural(record->count),
			    lines_join(scope, &parts, parts.count));
}
