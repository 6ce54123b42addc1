// SPDX-License-Identifier: GPL-2.0-or-later
/* IPsec's policies, and whether each has the state that it needs. */
#include <netinet/in.h>

#include <linux/xfrm.h>

#include "netdev/ip_config.h"
#include "netdev/xfrm.h"
#include "path/walk.h"

static struct truth has_address(const struct ip_prefix *prefix, const struct ip_address *address)
{
	return !prefix->length	  ? yes(NULL)
	       : address->version ? yes_if(prefix_has(prefix, address))
				  : unsure(NULL);
}

static struct truth has_port(uint16_t wanted, uint16_t mask, uint16_t port)
{
	return mask && !port ? unsure(NULL) : yes_if(!((wanted ^ port) & mask));
}

static struct truth selects(const struct xfrm_rule *policy, const struct packet *packet)
{
	const struct tuple *tuple = &packet->tuple;
	struct truth matches = yes_if(
		policy->source.address.version == packet->version &&
		(!policy->protocol || policy->protocol == tuple->protocol) &&
		!((policy->mark ^ packet->mark.value) & policy->mark_mask & packet->mark.known));

	matches = both(matches, policy->ifindex || (policy->mark_mask & ~packet->mark.known)
					? unsure(NULL)
					: yes(NULL));
	matches = both(matches, both(has_address(&policy->source, &tuple->src),
				     has_address(&policy->destination, &tuple->dst)));
	return both(matches, both(has_port(policy->sport, policy->sport_mask, tuple->sport),
				  has_port(policy->dport, policy->dport_mask, tuple->dport)));
}

static const char *format_policy(struct walk *walk, const struct xfrm_rule *policy)
{
	static const char *const directions[] = { "in", "out", "fwd" };
	const struct xfrm_transform *wanted = &policy->first_template;
	const char *text =
		words(walk, "policy src %s dst %s dir %s", format_prefix(&policy->source).text,
		      format_prefix(&policy->destination).text, directions[policy->direction]);

	if (policy->blocks || !policy->template_count)
		return words(walk, "%s action %s", text, policy->blocks ? "block" : "allow");
	return words(walk, "%s tmpl proto %s reqid %u mode %s", text,
		     format_protocol(wanted->protocol).text, wanted->reqid,
		     wanted->is_tunnel ? words(walk, "tunnel to %s",
					       format_address(&wanted->destination).text)
				       : "transport");
}

/* The policy that asks for IPsec; NULL if the packet passes as it is, or if the walk has ended. */
static const struct xfrm_rule *find_policy(struct walk *walk, const struct xfrm *xfrm,
					   uint8_t direction)
{
	const struct xfrm_rule *best = NULL;
	bool is_sure = true;

	/* The list has the newest first, and of two with one priority the older wins. */
	vec_each(policy, &xfrm->policies) {
		struct truth matches =
			policy->direction == direction ? selects(policy, &walk->packet) : no(NULL);

		if (possibly(matches) && (!best || policy->priority <= best->priority)) {
			best = policy;
			is_sure = surely(matches);
		}
	}
	if (!xfrm->table.known || xfrm->table.damaged)
		hop_may_divert(walk, "xfrm", NULL, "its policies could not be read");
	else if (!best && xfrm->blocks_by_default[direction])
		hop_stops(walk, "xfrm", NULL, "no policy selects it, and the default is to block");
	else if (best && (!is_sure || best->template_count > 1))
		hop_may_divert(walk, "xfrm", NULL, "%s: %s", format_policy(walk, best),
			       is_sure ? "its further templates are not modelled"
				       : "whether it selects the packet is not known");
	else if (best && (best->blocks || !best->template_count))
		(best->blocks ? hop_stops : hop_passes)(walk, "xfrm", NULL, "%s",
							format_policy(walk, best));
	return best && best->template_count && !has_ended(walk) ? best : NULL;
}

static const struct xfrm_transform *
find_state(const struct xfrm *xfrm, const struct xfrm_transform *wanted, const struct tuple *tuple)
{
	const struct ip_address *to = wanted->is_tunnel ? &wanted->destination : &tuple->dst,
				*from = wanted->is_tunnel ? &wanted->source : &tuple->src;

	vec_each(state, &xfrm->states)
		if (state->is_valid && state->protocol == wanted->protocol &&
		    state->is_tunnel == wanted->is_tunnel && state->reqid == wanted->reqid &&
		    (!wanted->spi || state->spi == wanted->spi) &&
		    same_address(&state->destination, to) &&
		    (!from->version || !state->source.version ||
		     same_address(&state->source, from)))
			return state;
	return NULL;
}

static bool has_key_manager(struct walk *walk)
{
	vec_each(task, &tasks_list(walk->snapshot)->all)
		if (starts_with(task->comm, "charon") ||
		    text_in_list(task->comm, "pluto racoon iked"))
			return true;
	return false;
}

static void encrypt(struct walk *walk)
{
	const struct xfrm *xfrm = xfrm_of(walk->snapshot, walk->net);
	const struct xfrm_rule *policy = walk->packet.is_encrypted || walk->out->is_loopback
						 ? NULL
						 : find_policy(walk, xfrm, XFRM_POLICY_OUT);
	const struct xfrm_transform *state =
		policy ? find_state(xfrm, &policy->first_template, &walk->packet.tuple) : NULL;

	if (!policy || (!state && policy->first_template.is_optional))
		return;
	if (!state && !walk->query->is_waiting && has_key_manager(walk)) {
		hop_may_divert(walk, "xfrm", NULL,
			       "%s has no state, which IKE may make for the first packet",
			       format_policy(walk, policy));
	} else if (!state) {
		hop_stops(walk, "xfrm", NULL, "%s has no state", format_policy(walk, policy));
	} else {
		hop_passes(walk, "xfrm", NULL, "%s; state spi 0x%08x", format_policy(walk, policy),
			   state->spi);
		if (!walk->path->tunnel)
			walk->path->tunnel = words(walk, "IPsec to %s",
						   format_address(&state->destination).text);
		walk_encapsulate(walk, (struct encapsulation){ "xfrm", .net = walk->net }, NULL,
				 (struct tuple){ state->source, state->destination, state->sport,
						 state->dport,
						 state->dport ? IPPROTO_UDP : state->protocol, 0 });
	}
}

STEP(AT_XFRM_OUTPUT, encrypt, STEERS);

static void decrypt(struct walk *walk)
{
	const struct encapsulation *tunnel = walk->tunnels.count ? vec_last(&walk->tunnels) : NULL;

	if (!tunnel || tunnel->inner.device)
		return;
	vec_each(state, &xfrm_of(walk->snapshot, walk->net)->states) {
		if (!state->is_valid || walk->net != tunnel->net ||
		    !same_address(&state->destination, &walk->packet.tuple.dst) ||
		    (state->source.version &&
		     !same_address(&state->source, &walk->packet.tuple.src)))
			continue;
		hop_passes(walk, "xfrm", NULL, "state spi 0x%08x decrypts it", state->spi);
		walk->packet = tunnel->inner.packet;
		walk->packet.was_decrypted = true;
		walk->ct = CT_INVALID;
		walk->tracked = NULL;
		walk->tunnels.count--;
		walk->next = AT_PREROUTING;
		return;
	}
	(walk->net == tunnel->net ? hop_stops : hop_may_divert)(
		walk, "xfrm", NULL, "no state is known for what comes from %s",
		format_address(&walk->packet.tuple.src).text);
}

STEP(AT_DECAPSULATION, decrypt, STEERS);

static void check_policy(struct walk *walk, uint8_t direction)
{
	const struct xfrm *xfrm = xfrm_of(walk->snapshot, walk->net);

	if ((!xfrm->policies.count && !xfrm->blocks_by_default[direction]) ||
	    walk->in->is_loopback ||
	    ip_config_read(walk->snapshot, walk->in, walk->packet.version).disable_policy)
		return;

	const struct xfrm_rule *policy = find_policy(walk, xfrm, direction);

	if (policy && walk->packet.was_decrypted)
		hop_passes(walk, "xfrm", NULL, "%s", format_policy(walk, policy));
	else if (policy && !policy->first_template.is_optional)
		hop_may_drop(walk, "xfrm", NULL, "%s lets it in only if the peer encrypts it",
			     format_policy(walk, policy));
}

static void check_input(struct walk *walk)
{
	check_policy(walk, XFRM_POLICY_IN);
}

static void check_forward(struct walk *walk)
{
	if (!walk->is_for_this_host)
		check_policy(walk, XFRM_POLICY_FWD);
}

STEP(AT_XFRM_INPUT, check_input, FILTERS);
STEP(AT_XFRM_FORWARD, check_forward, FILTERS);
