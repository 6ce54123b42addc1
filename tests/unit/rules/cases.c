// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/cases.h"

#include "diagnose/rules.h"

#define MOST_CASES 256

static const struct rule_case *cases[MOST_CASES];
static size_t case_count;

void register_case(const struct rule_case *rule_case)
{
	cases[case_count++] = rule_case;
}

static bool answers(const char *rule, const char *answer)
{
	const cJSON *json = host_json("explain");

	for (const cJSON *subject = at(json, "explain")->child; subject; subject = subject->next)
		if (strstr(table(subject, "answers", "class answer"),
			   text_of("%s %s\n", rule, answer)))
			return true;
	return false;
}

static bool is_unchecked(const char *rule)
{
	return strstr(table(host_json(""), "not_checked", ""), rule);
}

static const char *verdict_with(const struct rule_case *rule_case, unsigned variations)
{
	host_boot(2, variations);
	rule_case->build();
	return host_verdict("");
}

static void require(bool holds, const struct rule_case *rule_case, unsigned variations)
{
	if (!holds)
		fail_msg("expected \"%s\" with variations 0x%x, and got \"%s\":\n%s",
			 rule_case->verdict, variations, host_verdict(""), host_text(""));
}

void check_case(const struct rule_case *rule_case)
{
	static const char *const kinds[] = { "not found", "cannot tell", "found" };
	static const unsigned same[] = { 0,	    WITH_HISTORY, WITH_SIBLINGS, WITH_NAMESAKE,
					 WITH_BOND, WITH_SKEW,	  ALL_VARIATIONS };
	static const unsigned weaker[] = { WITHOUT_TRACE, WITHOUT_LOG };

	for (size_t i = 0; i < COUNT_OF(same); i++) {
		const char *verdict = verdict_with(rule_case, same[i]);

		require(same_text(verdict, rule_case->verdict), rule_case, same[i]);
		if (same[i])
			continue;
		require(answers(rule_case->rule, kinds[rule_case->answer]), rule_case, 0);
		if (same_text(verdict, "clear"))
			require(is_unchecked(rule_case->rule) == (rule_case->answer == CANNOT_TELL),
				rule_case, 0);
	}
	/* Less evidence never makes a fault. */
	for (size_t i = 0; i < COUNT_OF(weaker) && !starts_with(rule_case->verdict, "fault"); i++)
		require(!starts_with(verdict_with(rule_case, weaker[i]), "fault"), rule_case,
			weaker[i]);
}

TEST(rules_each_have_a_found_a_healthy_and_a_cannot_tell_case)
{
	for (size_t class = 0; class < CLASS_COUNT; class ++) {
		unsigned kinds = 0;

		assert_non_null(all_rules[class]);
		for (size_t i = 0; i < case_count; i++)
			if (same_text(cases[i]->rule, all_rules[class]->id) &&
			    (cases[i]->answer != NOT_FOUND ||
			     same_text(cases[i]->verdict, "clear")))
				kinds |= 1U << cases[i]->answer;
		if (kinds != (1U << FOUND | 1U << NOT_FOUND | 1U << CANNOT_TELL))
			fail_msg("%s lacks a case", all_rules[class]->id);
	}
}
