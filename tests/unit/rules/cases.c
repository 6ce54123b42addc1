// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/cases.h"

#include "diagnose/check.h"

#define MAX_CASES 256

static const struct rule_case *cases[MAX_CASES];
static const struct boundary *boundaries[MAX_CASES];
static size_t case_count, boundary_count;

void register_case(const struct rule_case *rule_case)
{
	cases[case_count++] = rule_case;
}

/* A class that only names a stall is not asked about a queue that has none. */
static bool answers(const char *rule, const char *answer)
{
	const cJSON *json = host_json("explain");

	if (same_text(answer, "not found no") && !strstr(host_text("explain"), rule))
		return true;
	for (const cJSON *subject = at(json, "explain")->child; subject; subject = subject->next)
		if (strstr(table(subject, "answers", "class answer suspicious"),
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
	static const char *const kinds[] = { [ANSWER_NOT_CHECKED] = "cannot tell no",
					     [ANSWER_OK] = "not found no",
					     [ANSWER_SUSPECT] = "cannot tell yes",
					     [ANSWER_FAULT] = "found no" };
	static const unsigned same[] = { 0,	    WITH_HISTORY, WITH_SIBLINGS, WITH_SAME_NAME,
					 WITH_BOND, WITH_SKEW,	  ALL_VARIATIONS };
	static const unsigned weaker[] = { WITHOUT_TRACE, WITHOUT_LOG };

	for (size_t i = 0; i < COUNT_OF(same); i++) {
		const char *verdict = verdict_with(rule_case, same[i]);

		require(same_text(verdict, rule_case->verdict), rule_case, same[i]);
		if (same[i])
			continue;
		require(answers(rule_case->rule, kinds[rule_case->answer]), rule_case, 0);
		if (same_text(verdict, "clear"))
			require(is_unchecked(rule_case->rule) ==
					(rule_case->answer == ANSWER_NOT_CHECKED),
				rule_case, 0);
	}
	/* Less evidence never makes a fault. */
	for (size_t i = 0; i < COUNT_OF(weaker) && !starts_with(rule_case->verdict, "fault"); i++)
		require(!starts_with(verdict_with(rule_case, weaker[i]), "fault"), rule_case,
			weaker[i]);
}

TEST(rules_each_have_a_found_a_healthy_and_a_cannot_tell_case)
{
	for (const struct check *const *check = __start_check_table; check < __stop_check_table;
	     check++) {
		bool has[ANSWER_FAULT + 1] = { false };

		for (size_t i = 0; i < case_count; i++)
			if (same_text(cases[i]->rule, (*check)->id) &&
			    (cases[i]->answer != ANSWER_OK ||
			     same_text(cases[i]->verdict, "clear")))
				has[cases[i]->answer] = true;
		if (!has[ANSWER_FAULT] || !has[ANSWER_OK] ||
		    !(has[ANSWER_NOT_CHECKED] || has[ANSWER_SUSPECT]))
			fail_msg("%s lacks a case", (*check)->id);
	}
}

void register_boundary(const struct boundary *boundary)
{
	boundaries[boundary_count++] = boundary;
}

static const char *outcome_with(const struct boundary *boundary, uint64_t value)
{
	host_boot(2, 0);
	boundary->build(value);
	return text_of("%s%s", host_verdict(""),
		       at(host_json(""), "notes")->child ? " + note" : "");
}

void check_boundary(const struct boundary *boundary)
{
	const struct threshold *const *listed = __start_threshold_table;

	while (listed < __stop_threshold_table && !same_text((*listed)->name, boundary->threshold))
		listed++;
	assert_true(listed < __stop_threshold_table);

	bool is_time = (*listed)->unit == SECONDS || (*listed)->unit == STALLS;
	uint64_t value = (*listed)->value * (is_time ? SECOND : 1), step = is_time ? value / 20 : 1;

	assert_string_not_equal(boundary->below, boundary->above);
	assert_string_equal(outcome_with(boundary, value - step), boundary->below);
	assert_string_equal(outcome_with(boundary, value + step), boundary->above);
}

TEST(thresholds_each_have_a_case_on_each_side)
{
	for (const struct threshold *const *listed = __start_threshold_table;
	     listed < __stop_threshold_table; listed++) {
		size_t count = 0;

		for (size_t i = 0; i < boundary_count; i++)
			count += same_text(boundaries[i]->threshold, (*listed)->name);
		if (count != 1)
			fail_msg("%s of %s has %zu cases", (*listed)->name, (*listed)->file, count);
	}
	assert_int_equal(boundary_count, __stop_threshold_table - __start_threshold_table);
}
