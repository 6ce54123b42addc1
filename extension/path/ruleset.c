// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/ruleset.h"

#include "netfilter/nft.h"
#include "netfilter/nft_sets.h"
#include "path/registers.h"

/* nftables allows 16. The kernel refuses a loop, so one is damage. */
#define MAX_JUMP_DEPTH 64
/* For all flows of one command: a second or two. Rules that may match multiply the ways. */
#define MAX_RULES_RUN 30000000
#define MAX_TRANSLATIONS 256

struct run {
	struct walk *walk;
	const struct net_device *in, *out;
	struct outcome outcome;
	struct registers registers;
};

/* One rule, part of the way through its expressions. */
struct attempt {
	struct truth matches;
	struct nf_verdict verdict;
	/* The packet surely comes to this rule, or has been dropped before. */
	bool is_reached;
	bool translates;
	struct translation translation;
	const char *why_unread;
};

static struct truth element_has(const struct registers *registers, const struct nf_set *set,
				const struct nf_element *element, size_t source)
{
	struct truth has = yes(NULL);

	if (!set->part_lengths[0])
		return registers_compare(registers, source, set->key_length, element->first,
					 element->last, element->excludes_last);
	for (size_t part = 0, at = 0;
	     part < COUNT_OF(set->part_lengths) && set->part_lengths[part] &&
	     at + set->part_lengths[part] <= set->key_length;
	     part++) {
		has = both(has, registers_compare(registers, source + at, set->part_lengths[part],
						  element->first + at, element->last + at, false));
		at += ((size_t)set->part_lengths[part] + 3) / 4 * 4;
	}
	return has;
}

static struct truth look_up(struct run *run, const struct nf_expr *expr, struct attempt *attempt)
{
	static const uint8_t unknown[NF_REGISTER_BYTES];
	struct walk *walk = run->walk;
	const struct nf_set *set = expr->own_set
					   ? expr->own_set
					   : nft_set_at(walk->snapshot, walk->net, expr->address);
	const char *problem =
		expr->source + set->key_length > NF_REGISTER_BYTES ? "it is damaged" : set->problem;
	struct truth has = no(NULL);
	const struct nf_element *found = NULL;

	walk->paths->rules_run += set->elements.count / 8;
	for (size_t i = 0; i < set->elements.count && !found && !problem; i++) {
		struct truth its =
			element_has(&run->registers, set, &set->elements.items[i], expr->source);

		has = possibly(its) ? its : has;
		found = surely(its) ? &set->elements.items[i] : NULL;
	}
	problem = problem || found ? problem : set->problem_if_missing;
	if (problem)
		has = unsure(words(walk, "the set %s is not evaluated: %s",
				   set->name ? set->name : "in it", problem));
	if (set->has_verdicts && possibly(has)) {
		attempt->verdict =
			found ? found->verdict : (struct nf_verdict){ .kind = RULE_UNREAD };
		attempt->why_unread = has.why;
	} else if (set->is_map && possibly(has)) {
		registers_store(&run->registers, expr->destination, found ? found->data : unknown,
				found ? NULL : unknown, set->data_length, has.why);
	}
	return expr->inverted ? negated(has) : has;
}

static void combine(struct registers *registers, const struct nf_expr *expr)
{
	uint8_t bytes[NF_VALUE_BYTES], known[NF_VALUE_BYTES];
	const uint8_t *source = registers->bytes + expr->source,
		      *source_known = registers->known + expr->source;

	for (size_t i = 0; i < expr->length; i++) {
		known[i] = expr->op == OP_XOR
				   ? source_known[i] & registers->known[expr->destination + i]
				   : source_known[i] | (uint8_t)~expr->first[i];
		bytes[i] = known[i] &
			   (expr->op == OP_XOR ? source[i] ^ registers->bytes[expr->destination + i]
					       : (source[i] & expr->first[i]) ^ expr->second[i]);
	}
	registers_store(registers, expr->destination, bytes, known, expr->length,
			registers->why_unknown[expr->source / 4]);
}

/* A rule that may not have run leaves known only the bits that it would not have changed. */
static void set_bits(const struct run *run, const struct nf_expr *expr, bool is_sure,
		     uint32_t *value, uint32_t *known)
{
	bool swap = run->walk->snapshot->target->swap;
	uint32_t fresh = (uint32_t)load_uint(run->registers.bytes + expr->source, 4, swap);
	uint32_t fresh_known = (uint32_t)load_uint(run->registers.known + expr->source, 4, swap);

	*known = is_sure ? fresh_known : *known & fresh_known & ~(*value ^ fresh);
	*value = fresh & *known;
}

static void take_nat(const struct run *run, const struct nf_expr *expr, struct attempt *attempt)
{
	const struct registers *registers = &run->registers;
	uint8_t version = run->walk->packet.version, length = version == 4 ? 4 : 16;
	struct translation *translation = &attempt->translation;

	/* In a table of both families, it is for only one of them. */
	if (expr->source && expr->length && expr->length != length)
		return;
	*translation = (struct translation){ expr->nat, .is_unknown = expr->picks_address,
					     .picks_port = expr->picks_port };
	if (expr->source && expr->nat <= NAT_DESTINATION &&
	    expr->source + length <= NF_REGISTER_BYTES) {
		translation->address.version = version;
		memcpy(translation->address.bytes, registers->bytes + expr->source, length);
		for (size_t i = 0; i < length; i++)
			translation->is_unknown |= registers->known[expr->source + i] != UINT8_MAX;
	}
	if (expr->destination) {
		translation->port = (uint16_t)(registers->bytes[expr->destination] << 8 |
					       registers->bytes[expr->destination + 1]);
		translation->picks_port |= (registers->known[expr->destination] &
					    registers->known[expr->destination + 1]) != UINT8_MAX;
	}
	attempt->translates = true;
	attempt->verdict.kind = RULE_ACCEPT;
}

static struct truth run_expr(struct run *run, const struct nf_expr *expr, struct attempt *attempt)
{
	struct walk *walk = run->walk;
	bool is_sure = attempt->is_reached && surely(attempt->matches);
	struct truth holds;

	switch (expr->op) {
	case OP_LOAD:
		return registers_load(&run->registers, walk, expr, run->in, run->out);
	case OP_IMMEDIATE:
		registers_store(&run->registers, expr->destination, expr->first, NULL, expr->length,
				NULL);
		break;
	case OP_BITWISE:
	case OP_XOR:
		combine(&run->registers, expr);
		break;
	case OP_COMPARE:
		holds = registers_compare(&run->registers, expr->source, expr->length, expr->first,
					  expr->second, false);
		return expr->inverted ? negated(holds) : holds;
	case OP_LOOKUP:
		return look_up(run, expr, attempt);
	case OP_SET_MARK:
		set_bits(run, expr, is_sure, &walk->packet.mark.value, &walk->packet.mark.known);
		break;
	case OP_SET_CT_MARK:
		if (walk->tracked)
			set_bits(run, expr, is_sure, &walk->tracked->entry.mark,
				 &walk->tracked->known_mark_bits);
		break;
	case OP_NOTRACK:
		if (walk->ct == CT_INVALID)
			walk->ct = is_sure ? CT_UNTRACKED : CT_UNKNOWN;
		break;
	case OP_NAT:
		take_nat(run, expr, attempt);
		break;
	case OP_VERDICT:
		attempt->verdict = expr->verdict;
		attempt->why_unread = expr->text;
		break;
	case OP_UNREAD_TEST:
		return unsure(expr->text);
	default:
		break;
	}
	return yes(NULL);
}

static void give_verdict(struct run *run, struct ruling ruling, const struct attempt *attempt)
{
	struct outcome *outcome = &run->outcome;
	enum nf_verdict_kind kind = attempt->verdict.kind;

	/* The first that is not modelled is the one to name. */
	if (kind == RULE_UNREAD && (outcome->verdicts & 1U << kind))
		return;
	outcome->verdicts |= 1U << kind;
	outcome->by[kind] = ruling;
	outcome->may_not_translate |= kind == RULE_ACCEPT && !attempt->translates;
	if (kind == RULE_QUEUE)
		outcome->queue = attempt->verdict;
	if (kind == RULE_UNREAD)
		outcome->why_unread =
			words(run->walk, "not evaluated: %s",
			      attempt->why_unread ? attempt->why_unread : "its verdict");
	if (attempt->translates && outcome->translations.count < MAX_TRANSLATIONS)
		*vec_push(run->walk->scope, &outcome->translations) = attempt->translation;
	else if (attempt->translates)
		vec_last(&outcome->translations)->is_unknown = true;
}

static struct attempt try_rule(struct run *run, const struct nf_rule *rule, bool is_reached)
{
	struct attempt attempt = { yes(NULL), .is_reached = is_reached };

	for (size_t i = 0;
	     i < rule->exprs.count && possibly(attempt.matches) && !attempt.verdict.kind; i++)
		attempt.matches =
			both(attempt.matches, run_expr(run, &rule->exprs.items[i], &attempt));
	if (surely_not(attempt.matches) || attempt.verdict.kind == RULE_BREAK)
		attempt.verdict.kind = RULE_NONE;
	return attempt;
}

/* Returns whether the packet may come back from the chain without a verdict. */
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool run_chain(struct run *run, const struct nf_chain *chain, bool is_reached,
		      unsigned depth)
{
	struct walk *walk = run->walk;
	struct outcome *outcome = &run->outcome;
	bool may_return = false;

	walk->paths->rules_run++;
	if (chain->problem) {
		give_verdict(run, (struct ruling){ chain, NULL },
			     &(struct attempt){ .verdict.kind = RULE_UNREAD });
		return false;
	}
	vec_each(rule, &chain->rules) {
		struct attempt attempt = try_rule(run, rule, is_reached);
		enum nf_verdict_kind kind = attempt.verdict.kind;
		bool is_sure = surely(attempt.matches), goes_on = !is_sure;

		if (++walk->paths->rules_run > MAX_RULES_RUN || depth > MAX_JUMP_DEPTH) {
			give_verdict(run, (struct ruling){ chain, rule },
				     &(struct attempt){
					     .verdict.kind = RULE_UNREAD,
					     .why_unread =
						     "there are too many ways through the rules" });
			return false;
		}
		if (!kind)
			continue;

		unsigned before = outcome->verdicts;
		bool is_first_doubt = !is_sure && !outcome->undecided.rule;

		if (is_first_doubt) {
			outcome->undecided = (struct ruling){ chain, rule };
			outcome->why_undecided =
				words(walk, "not evaluated: %s", attempt.matches.why);
		}
		if (kind == RULE_JUMP || kind == RULE_GOTO) {
			bool returns = run_chain(
				run, nf_chain_at(walk->snapshot, walk->net, attempt.verdict.chain),
				is_reached && is_sure, depth + 1);

			goes_on |= returns && kind == RULE_JUMP;
			may_return |= returns && kind == RULE_GOTO;
		} else if (kind == RULE_RETURN) {
			may_return = true;
		} else {
			give_verdict(run, (struct ruling){ chain, rule }, &attempt);
		}
		if (!goes_on)
			return may_return;
		/* A jump that gave no verdict is not what leaves the outcome open. */
		if (is_first_doubt && kind == RULE_JUMP && outcome->verdicts == before)
			outcome->undecided.rule = NULL;
		is_reached &= !may_return && !(outcome->verdicts & ~(1U << RULE_DROP));
	}
	return true;
}

struct outcome ruleset_run(struct walk *walk, const struct nf_chain *chain,
			   const struct net_device *in, const struct net_device *out)
{
	struct run run = { walk, in, .out = out };

	if (run_chain(&run, chain, true, 0))
		give_verdict(&run, (struct ruling){ chain, NULL },
			     &(struct attempt){ .verdict.kind = chain->policy });
	return run.outcome;
}
