// SPDX-License-Identifier: GPL-2.0-or-later
/* The texts that only `case` writes. */
#pragma once

#include "report/request.h"

/* "host db1, dump /var/crash/vmcore, of 2026-03-01T12:00:00+00:00", for the top of each file. */
const char *ticket_origin(struct request *request);
/* NULL if it is not known. */
const char *ticket_dump_name(const struct request *request);

/* The kernel's log, in whole lines. Under `mask`, only those about the network. */
void ticket_log(struct request *request);
/* What the vendor of a NIC asks first. */
void ticket_vendor(struct request *request);
