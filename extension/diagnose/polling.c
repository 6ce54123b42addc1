// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/polling.h"

const struct napi_evidence *napi_polled_by(const struct evidence *evidence,
					   const struct cpu_evidence *cpu,
					   const struct device_evidence **owner)
{
	/* With fewer such NAPIs than CPUs in a softirq, this CPU may be in some other softirq. */
	bool surely_polls =
		cpu->in_net_rx.value || evidence->unlisted_napis >= evidence->cpus_polling;
	const struct napi_evidence *found = NULL;

	if (!cpu->state->in_softirq.value || known_zero(cpu->in_net_rx))
		return NULL;
	for (size_t i = 0; i < evidence->snapshot->devices->all.count; i++) {
		vec_each(napi, &evidence->devices[i].napis) {
			size_t home = napi->irq ? (size_t)napi->irq->cpu : SIZE_MAX;
			bool polled_at_home = home < evidence->snapshot->cpus.count &&
					      !known_zero(evidence->cpus[home].in_net_rx);

			if (!evidence->devices[i].state->up.value ||
			    !napi_is_unlisted(napi->state) ||
			    (home != cpu->state->cpu && (found || polled_at_home || !surely_polls)))
				continue;
			found = napi;
			*owner = &evidence->devices[i];
			if (home == cpu->state->cpu)
				return found;
		}
	}
	return found;
}

bool napi_is_idle(const struct device_evidence *device, const struct napi_evidence *napi)
{
	if (napi)
		return napi->state->state.known && !napi->state->scheduled;
	vec_each(each, &device->napis)
		if (!each->state->state.known || each->state->scheduled)
			return false;
	return true;
}
