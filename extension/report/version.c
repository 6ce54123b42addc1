// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/views.h"

void view_version(struct request *request)
{
	if (request->json) {
		json_string(request->json, "version", VERSION);
		json_string(request->json, "built_for_crash", BUILT_FOR_CRASH);
		json_string(request->json, "running_in_crash", request->host_version);
		return;
	}
	out_printf(request->out, "netdev_times %s, built for crash %s, running %s%s\n", VERSION,
		   BUILT_FOR_CRASH, request->host_version ? "in crash " : "without crash",
		   request->host_version ? request->host_version : "");
}
