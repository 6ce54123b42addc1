// SPDX-License-Identifier: GPL-2.0-or-later
/* A next hop that traffic needs does not answer ARP or neighbour discovery. */
#include "diagnose/rule.h"

/* TCP waits up to this long between two tries. */
#define STILL_WANTED (120 * NS_PER_SEC)
#define SCAN 16

static struct finding *report_neighbour(struct context *context,
					const struct neighbour_evidence *neighbour)
{
	const struct neighbour *state = neighbour->state;
	struct address_text address = say_address(&state->ip);
	struct finding *finding = report(context, "%s %s not answering %s",
					 state->is_default_gateway ? "default gateway"
					 : state->is_gateway	   ? "gateway"
								   : "neighbour",
					 address.text, state->ip.version == 4 ? "ARP" : "ND");

	finding->far_end = neighbour->far_end;
	date_by_age(context, finding, neighbour->unanswered_for);
	cite(context, finding, FROM_STATE,
	     "the entry is %s%s; a packet needed it %s ago, and %u wait%s for it",
	     neighbour_state_name(state),
	     state->state != NUD_FAILED && neighbour->failed_before ? " again" : "",
	     say_duration(state->used_age).text, state->queued_packets,
	     state->queued_packets == 1 ? "s" : "");
	if (neighbour->unconfirmed_for)
		cite(context, finding, FROM_STATE, "nothing has confirmed it for %s or more",
		     say_duration(neighbour->unconfirmed_for).text);
	cite(context, finding, FROM_STATE, "%" PRIu64 " other neighbour%s on this link resolve%s",
	     neighbour->others_resolved, plural(neighbour->others_resolved),
	     neighbour->others_resolved == 1 ? "s" : "");
	suggest_check(context, finding, "struct neighbour.nud_state,probes,updated,used %" PRIx64,
		      state->address);
	finding->next_step =
		scope_printf(context->scope,
			     "check that %s is up, and the VLAN and port security on the way to it",
			     address.text);
	return finding;
}

static struct answer on_neighbour(struct context *context, const struct subject *subject)
{
	const struct neighbour_evidence *neighbour = subject->neighbour;
	const struct neighbour *state = neighbour->state;
	bool is_late = is_long(context->evidence, neighbour->unanswered_for);
	bool has_failed = neighbour->failed_before || (is_late && state->state == NUD_INCOMPLETE);
	struct address_text address = say_address(&state->ip);

	if (!has_failed && !is_late)
		return not_found("it was asked a moment ago");
	if (state->used_age >= STILL_WANTED)
		return not_found("no packet has needed it of late");
	if (state->is_gateway &&
	    (!has_failed || (state->is_default_gateway && neighbour->gateways_resolved)))
		return suspect(context, "the gateway %s is %s%s", address.text,
			       neighbour_state_name(state),
			       has_failed ? ", though another default gateway resolves"
					  : ", and has not answered its probes yet");
	if (state->is_gateway)
		return found(report_neighbour(context, neighbour), CONFIDENCE_HIGH,
			     "packets are routed through it, and it does not resolve");
	if (!has_failed || neighbour->others_resolved || !neighbour->is_on_wire) {
		if (has_failed)
			note_once(context, "%s does not resolve; a few dead neighbours are normal",
				  address.text);
		return not_found("it is no gateway, and one dead host is no outage");
	}
	if (neighbour->unresolved >= SCAN)
		return suspect(context,
			       "none of its %" PRIu64 " neighbours resolves; a scan of an "
			       "empty link looks the same",
			       neighbour->unresolved);

	struct finding *finding = report_neighbour(context, neighbour);

	leave_open(context, finding, "dead-host", "that host may just be off");
	return found(finding, CONFIDENCE_MEDIUM, "nothing on this link resolves");
}

static struct answer on_machine(struct context *context, const struct subject *subject)
{
	(void)subject;
	if (!context->snapshot->routes.table.known)
		return cannot_tell("the routes could not be read");
	return table_answer(&context->snapshot->neighbours.table,
			    "each unresolved neighbour is judged on its own",
			    "the neighbour tables could not be read");
}

const struct rule neighbour_failed_rule = {
	"neighbour-failed", CLASS(CLASS_PEER_SILENT) | CLASS(CLASS_DROPS),
	.on = { [ON_MACHINE] = on_machine, [ON_NEIGHBOUR] = on_neighbour }
};
