// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/hang.h"

#include "diagnose/describe.h"
#include "report/diagnosis.h"

bool request_hang(struct request *request, size_t index, struct hang *hang)
{
	const struct findings *findings = &request_diagnosis(request)->findings;

	if (index >= findings->count)
		return false;

	const struct finding *finding = findings->items[index];
	const struct episode *episode = &finding->episode;

	*hang = (struct hang){
		.device = finding->at.device,
		.queue = finding->at.queue,
		.since = episode->began,
		.until = episode->until,
		.ongoing = episode->ending == END_UNKNOWN ? UNKNOWN
							  : known(episode->ending == ONGOING),
	};
	return true;
}

const char *format_after_hang(struct request *request, const struct net_device *device,
			      const char *what)
{
	uint64_t until = NO_TIME;
	bool had_one = false;
	struct hang hang;

	for (size_t i = 0; device && request_hang(request, i, &hang); i++) {
		if (hang.device != device)
			continue;
		if (!known_zero(hang.ongoing))
			return NULL;
		had_one = true;
		until = known_max(until, hang.until);
	}
	if (!had_one)
		return NULL;
	return scope_printf(request->scope, "%s: %s are from after the hang, which was over %s%s",
			    format_device(request->scope, device), what,
			    until == NO_TIME ? "before the dump" : "at ",
			    until == NO_TIME ? "" : format_time(until).text);
}
