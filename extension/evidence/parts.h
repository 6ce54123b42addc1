// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of evidence_collect() that have no header of their own. Each adds its subjects. */
#pragma once

#include "events/trace.h"
#include "evidence/evidence.h"

/* recorder.c: the counters and stalls that the recorder's watcher wrote into the buffer. */
void recorder_collect(struct evidence *evidence, struct trace *trace);
/* receive.c: a device's NAPIs, interrupts and receive rings, and its silences. */
void receive_collect(struct evidence *evidence, struct device_evidence *device);
/* rtnl.c */
void rtnl_collect(struct evidence *evidence);
/* cpus.c */
void cpus_collect(struct evidence *evidence);
/* losses.c: the bursts of drops, and the sockets that are full. */
void drops_collect_bursts(struct evidence *evidence);
void sockets_collect(struct evidence *evidence);
/* links.c */
void links_collect(struct evidence *evidence, struct device_evidence *device);
/* tables.c */
bool is_limit_complaint(const char *text);
void tables_collect(struct evidence *evidence);
/* paths.c: the neighbours and the TCP connections. */
void paths_collect(struct evidence *evidence);
/* readers.c */
void readers_collect(struct evidence *evidence);
/* departures.c */
bool is_departure_complaint(const char *text);
void departures_collect(struct evidence *evidence);
