// SPDX-License-Identifier: GPL-2.0-or-later
/* What a diagnosis says: a verdict, and each cause with its evidence. */
#pragma once

#include "netdev/snapshot.h"

/* In the order of cause and effect: a class can only explain those below it. */
enum hang_class {
	CLASS_SOFTIRQ_STARVED,
	CLASS_RESET_STUCK,
	CLASS_NAPI_STUCK,
	CLASS_IRQ_STORM,
	CLASS_IRQ_LOST,
	CLASS_BQL_LEAK,
	CLASS_QUEUE_NOT_WOKEN,
	CLASS_TX_NOT_COMPLETING,
	CLASS_QDISC_NOT_RUN,
	CLASS_RX_STALLED,
	CLASS_APP_NOT_READING,
	CLASS_DROPS,
	CLASS_COUNT
};

enum confidence {
	CONFIDENCE_LOW,
	CONFIDENCE_MEDIUM,
	CONFIDENCE_HIGH
};

enum witness {
	FROM_TRACE,
	FROM_STATE,
	FROM_LOG,
	WITNESS_COUNT
};

struct alternative {
	const char *id; /* a class, or a cause that no dump can show */
	const char *text;
};

struct finding {
	size_t serial;
	enum hang_class class;
	/* NULL or NO_INDEX where that is not known or does not apply. */
	const struct net_device *device;
	int32_t queue, cpu;
	const char *summary;

	/* On the trace's clock if they come from the trace, or else on the log's. */
	uint64_t since, until;
	bool maybe_earlier;
	uint64_t duration; /* the least that it lasted */
	struct maybe ongoing;

	enum confidence confidence;
	const char *confidence_reason;
	struct lines evidence[WITNESS_COUNT], ruled_out, checks;
	VEC(struct alternative) alternatives;
	const char *next_step;
	VEC(const struct finding *) consequences;
};

enum verdict {
	VERDICT_CLEAR,
	VERDICT_UNKNOWN,
	VERDICT_FAULT
};

struct diagnosis {
	enum verdict verdict;
	/* The causes, ongoing ones first. */
	VEC(struct finding *) findings;
	/* What stands in the way of `clear`, what was seen and is no fault, and what was skipped.
	 */
	struct lines doubts, notes, unchecked;
	size_t devices_examined;
	/* NULL if there was none to argue from, and then why not. */
	struct trace *trace;
	const char *no_trace;
	/* Whether the trace's times can be compared with the log's. */
	bool same_clock;
};

const char *class_name(enum hang_class class);
const char *confidence_name(enum confidence confidence);
const char *verdict_name(enum verdict verdict);

/* "eth0 (e1000) txq 0", "CPU 3" or "the machine". */
const char *finding_subject(struct scope *scope, const struct finding *finding);
