// SPDX-License-Identifier: GPL-2.0-or-later
/* What a rule is, and how it answers. A rule sees only the evidence; it reads and prints nothing.
 */
#pragma once

#include "diagnose/finding.h"
#include "evidence/log.h"
#include "evidence/words.h"

/* Which devices and queue the user asked about. */
struct selection {
	bool (*wants)(const void *context, const struct net_device *device);
	const void *context;
	struct maybe queue;
	bool is_narrow; /* it does not take in every device */
};

struct context {
	struct scope *scope;
	const struct evidence *evidence;
	const struct snapshot *snapshot;
	struct selection selection;
	struct diagnosis *diagnosis;
	const struct subject *subject; /* the one being asked about */
	struct map noted;
};

typedef struct answer rule_check(struct context *context, const struct subject *subject);

#define CLASS(class) (1U << (class))
#define TX_STALLS                                                                                  \
	(CLASS(CLASS_BQL_LEAK) | CLASS(CLASS_QUEUE_NOT_WOKEN) | CLASS(CLASS_TX_NOT_COMPLETING))
#define NO_ANSWERS (CLASS(CLASS_NEIGHBOUR_FAILED) | CLASS(CLASS_PEER_SILENT))
/* A peer that gets no answers stops sending, and the watchdog's reset takes the link down. */
#define NO_SENDS                                                                                   \
	(NO_ANSWERS | CLASS(CLASS_LINK_DOWN) | CLASS(CLASS_RX_STALLED) | CLASS(CLASS_DROPS))
#define NO_POLLS (NO_SENDS | CLASS(CLASS_TX_NOT_COMPLETING))

struct rule {
	const char *id;
	/* What it can bring about on its channel and the devices above; and, with no device,
	 * anywhere.
	 */
	unsigned explains, explains_anywhere;
	/* A finding explains another of its class only if they have the same key. */
	bool stands_alone;
	rule_check *on[SUBJECT_KIND_COUNT];
};

static inline struct answer not_found(const char *why)
{
	return (struct answer){ NOT_FOUND, false, why, NULL };
}

/* Listed under "not checked", together with all for the same reason, so `why` holds no figures. */
static inline struct answer cannot_tell(const char *why)
{
	return (struct answer){ CANNOT_TELL, false, why, NULL };
}

/* Turns `clear` into `unknown`. */
#define suspect(context, ...)                                                                      \
	((struct answer){ CANNOT_TELL, true, scope_printf((context)->scope, __VA_ARGS__), NULL })

static inline struct answer found(struct finding *finding, enum confidence confidence,
				  const char *reason)
{
	finding->confidence = confidence;
	finding->confidence_reason = reason;
	return (struct answer){ FOUND, false, reason, finding };
}

/* The answer about the machine of a rule that judges the entries of one table. */
static inline struct answer table_answer(const struct table *table, const char *if_read,
					 const char *if_not)
{
	return table->known ? not_found(if_read)
			    : cannot_tell(table->problem ? table->problem : if_not);
}

/* The answer about a queue of a rule that only names the cause of a stall. */
rule_check needs_a_stall;

/* A finding on the subject, with the dates and facts of its episode; else ongoing and undated. */
struct finding *report(struct context *context, const char *summary_format, ...) PRINTF_LIKE(2);

/* Dates a finding by an age at the panic, which is a lower bound, and by another episode. */
void date_by_age(const struct context *context, struct finding *finding, uint64_t age);
void date_by_episode(struct finding *finding, const struct episode *episode);

#define cite(context, finding, source, ...)                                                        \
	facts_add((context)->scope, &(finding)->episode.facts, source, __VA_ARGS__)
#define suggest_check(context, finding, ...)                                                       \
	lines_add((context)->scope, &(finding)->checks, __VA_ARGS__)

/* Quotes the lines of these kinds (a mask) from `since` on. */
void cite_log(struct context *context, struct finding *finding, const struct logged_lines *lines,
	      unsigned kinds, uint64_t since);
/* The crash commands that show a ring. */
void suggest_ring(struct context *context, struct finding *finding, const struct ring *ring);
/* Gives the ring's indexes, and those commands. */
void cite_ring(struct context *context, struct finding *finding, const struct ring *ring);
void rule_out(struct context *context, struct finding *finding, const char *text);
void leave_open(struct context *context, struct finding *finding, const char *id, const char *text);

/* Something worth knowing about the subject, which changes no verdict. */
void note(struct context *context, const char *format, ...) PRINTF_LIKE(2);
/* For what a host may have thousands of: only the first with this format is kept. */
#define note_once(context, format, ...)                                                            \
	(map_mark((context)->scope, &(context)->noted, (uintptr_t)(format))                        \
		 ? note(context, format, __VA_ARGS__)                                              \
		 : (void)0)

bool is_selected(const struct selection *selection, const struct net_device *device, int32_t queue);
/* `text` behind the name of the subject's device. */
const char *about_subject(const struct context *context, const char *text);
