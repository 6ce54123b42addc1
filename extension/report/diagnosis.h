// SPDX-License-Identifier: GPL-2.0-or-later
/* The diagnosis, for the `diagnose` view and for reports that include it. */
#pragma once

#include "diagnose/finding.h"
#include "report/request.h"

/* Made on first use. It does not set the request's status. */
const struct diagnosis *request_diagnosis(struct request *request);

/* As `diagnose` prints it, with the warnings so far. */
void diagnosis_text(struct request *request, struct out *out);

/* "eth0 (e1000) txq 0: transmit not completing for 7.2 s" */
const char *finding_headline(struct scope *scope, const struct finding *finding);

void diagnosis_json(struct request *request, const struct diagnosis *diagnosis);
