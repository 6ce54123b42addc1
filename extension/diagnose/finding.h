// SPDX-License-Identifier: GPL-2.0-or-later
/* What a diagnosis says: a verdict, each cause with its evidence, and every rule's answer. */
#pragma once

#include "evidence/evidence.h"

/* In the order of cause and effect: a class can only explain those below it. */
enum hang_class {
	CLASS_SOFTIRQ_STARVED,
	CLASS_DEVICE_LOST,
	CLASS_RESET_STUCK,
	CLASS_RTNL_STUCK,
	CLASS_UNREGISTER_STUCK,
	CLASS_NAPI_STUCK,
	CLASS_IRQ_STORM,
	CLASS_IRQ_LOST,
	CLASS_BQL_LEAK,
	CLASS_QUEUE_NOT_WOKEN,
	CLASS_TX_NOT_COMPLETING,
	CLASS_QDISC_NOT_RUN,
	CLASS_LINK_FLAPPING,
	CLASS_LINK_DOWN,
	CLASS_RX_STALLED,
	CLASS_LIMIT_REACHED,
	CLASS_APP_NOT_READING,
	CLASS_NEIGHBOUR_FAILED,
	CLASS_PEER_SILENT,
	CLASS_DROPS,
	CLASS_COUNT
};

enum confidence {
	CONFIDENCE_LOW,
	CONFIDENCE_MEDIUM,
	CONFIDENCE_HIGH
};

struct alternative {
	const char *id; /* a class, or a cause that no dump can show */
	const char *text;
};

struct finding {
	size_t serial;
	enum hang_class class;
	const char *id, *summary;
	/* NULL or NO_INDEX where that is not known or does not apply. */
	const struct net_device *device;
	const struct napi_evidence *napi;
	const struct irq_evidence *irq;
	int32_t queue, cpu;
	const struct task *task;
	/* Of a finding with no device, if it has a namespace. */
	struct maybe netns;
	/* Devices that it stops as well; and the one of this machine from which it lacks answers.
	 */
	VEC(const struct net_device *) also_on;
	const struct net_device *far_end;
	/* Tells the findings of a class that stands alone apart. */
	const char *key;
	/* Classes that it explains beyond those of its rule, and anywhere if it has no device. */
	unsigned also_explains;

	uint64_t socket; /* the struct sock whose queue it is about, or 0 */

	struct episode episode;
	enum confidence confidence;
	const char *confidence_reason;
	struct lines ruled_out, checks;
	VEC(struct alternative) alternatives;
	const char *next_step;
	VEC(const struct finding *) consequences;
};

struct findings {
	struct finding **items;
	size_t count, capacity;
};

struct answer {
	enum answer_kind {
		NOT_FOUND,
		CANNOT_TELL,
		FOUND
	} kind;
	/* It cannot tell, and what it sees is not what a healthy machine shows. */
	bool suspicious;
	const char *why;
	struct finding *finding;
};

/* The subjects about which one rule could not tell, for one reason. */
struct unchecked {
	const char *id, *why;
	struct lines devices;
};

struct explained_answer {
	const struct subject *subject;
	const char *id;
	struct answer answer;
};

enum verdict {
	VERDICT_CLEAR,
	VERDICT_UNKNOWN,
	VERDICT_FAULT
};

struct diagnosis {
	const struct evidence *evidence;
	enum verdict verdict;
	/* The causes, ongoing ones first; and those that ended long ago, newest first. */
	struct findings findings, history;
	/* What stands in the way of `clear`, and what was seen and is no fault. */
	struct lines doubts, notes;
	VEC(struct unchecked) unchecked;
	size_t examined[SUBJECT_KIND_COUNT];
	/* Only if they were asked for. */
	VEC(struct explained_answer) answers;
};

const char *confidence_name(enum confidence confidence);
const char *verdict_name(enum verdict verdict);

/* "eth0", or "eth0 (netns 4026532200)" if another device has the name too. */
const char *say_device(struct scope *scope, const struct net_device *device);
/* "eth0 (e1000) txq 0", "CPU 3" or "the machine". */
const char *finding_subject(struct scope *scope, const struct finding *finding);
