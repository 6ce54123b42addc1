// SPDX-License-Identifier: GPL-2.0-or-later
/* `diagnose explain`: each rule's answer about each subject, with the values that it rests on. */
#pragma once

#include "diagnose/finding.h"
#include "report/request.h"

void explain_answers(struct request *request, const struct diagnosis *diagnosis);
