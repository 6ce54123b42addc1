// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/servers.h"

/* The one address whose silence is all that the finding says; or NULL. */
static const struct ip_address *silent_address(const struct finding *finding)
{
	if (!finding->waiting.count ||
	    !(finding->layer == LAYER_PEER || finding->layer == LAYER_SERVER ||
	      (finding->layer == LAYER_NEIGHBOUR && finding->stops == STOPS_PEERS)))
		return NULL;
	vec_each(connection, &finding->waiting)
		if (!same_address(&(*connection)->peer, &finding->waiting.items[0]->peer))
			return NULL;
	return &finding->waiting.items[0]->peer;
}

void servers_arrange(struct scope *scope, const struct findings *found)
{
	struct address_map servers = { 0 };
	struct map by_connection = { 0 };

	vec_each(entry, found) {
		struct finding *finding = *entry;

		if (finding->layer != LAYER_STORAGE || finding->is_doubt)
			continue;
		*address_map_slot(scope, &servers, 0, &finding->server, 0) = finding;
		vec_each(connection, &finding->waiting)
			map_put(scope, &by_connection, (uintptr_t)*connection, finding);
	}
	vec_each(entry, found) {
		struct finding *finding = *entry;
		const struct ip_address *address = silent_address(finding);

		if (address && address_map_get(&servers, 0, address, 0))
			finding->layer = LAYER_SERVER;
		if (finding->layer != LAYER_IP)
			continue;
		vec_each(connection, &finding->waiting) {
			const struct finding *storage =
				map_get(&by_connection, (uintptr_t)*connection);

			if (storage && finding->impact.reach < storage->impact.reach)
				finding->impact = storage->impact;
		}
	}
}

static bool share_a_connection(const struct finding *cause, const struct finding *storage)
{
	vec_each(theirs, &cause->waiting)
		if (same_address(&(*theirs)->peer, &storage->server))
			vec_each(ours, &storage->waiting)
				if (*ours == *theirs)
					return true;
	return false;
}

struct truth servers_explain(const struct finding *cause, const struct finding *effect)
{
	if (cause->layer == LAYER_STORAGE)
		return yes_if(effect->layer == LAYER_SERVER &&
			      same_address(silent_address(effect), &cause->server));
	if (effect->layer != LAYER_STORAGE)
		return unsure(NULL);
	/* A finding about other connections, or another service, says nothing of this session. */
	if (cause->stops != STOPS_DEVICE && cause->stops != STOPS_LINK &&
	    cause->stops != STOPS_NETNS)
		return yes_if(cause->layer == LAYER_IP && share_a_connection(cause, effect));
	/* A session that has lost its socket and its route no longer says which device it used. */
	if (!effect->at.device && !effect->far_end && cause->impact.reach == REACH_HOST)
		return yes(NULL);
	return unsure(NULL);
}
