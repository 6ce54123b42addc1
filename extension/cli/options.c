// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/options.h"

#include <ctype.h>
#include <strings.h>

#include "cli/values.h"
#include "export/export.h"
#include "util/text.h"

#define MAX_WORD_SHOWN 60

struct parser {
	struct scope *scope;
	struct options *options;
	const char *const *next, *const *end;
	VEC(const struct option *) given;
};

static const char *shown(struct parser *parser, const char *word)
{
	return text_escape(parser->scope, word, MAX_WORD_SHOWN);
}

static bool is_named(const char *name, const char *word, size_t length)
{
	return strlen(name) == length && strncasecmp(name, word, length) == 0;
}

const char *options_unknown_word(struct scope *scope, const char *word)
{
	struct lines views = { 0 }, options = { 0 };

	for (const struct view *view = all_views; view->name; view++)
		*vec_push(scope, &views) = view->name;
	for (const struct option *option = all_options; option->name; option++)
		lines_add(scope, &options, "%s%s", option->name, option->value ? "=" : "");
	return scope_printf(scope, "unknown word \"%s\"; views: %s; options: %s",
			    text_escape(scope, word, MAX_WORD_SHOWN),
			    lines_join(scope, &views, views.count),
			    lines_join(scope, &options, options.count));
}

static void add_view(struct options *options, const struct view *view)
{
	for (size_t i = 0; i < options->view_count; i++)
		if (options->views[i] == view)
			return;
	options->views[options->view_count++] = view;
}

static const char *take_word(struct parser *parser)
{
	const char *word = parser->next < parser->end ? *parser->next++ : "";

	/* An input file may have been saved with CRLF. */
	return scope_printf(parser->scope, "%.*s", (int)strcspn(word, "\r"), word);
}

/* The value of dev=eth0, dev= eth0, dev = eth0, --dev eth0 and dev="eth0, eth1" alike. */
static const char *take_value(struct parser *parser, const char *rest)
{
	if (!*rest && parser->next < parser->end && **parser->next == '=')
		rest = take_word(parser);

	const char *value = *rest && rest[1] ? rest + 1 : take_word(parser);

	/* crash has split the line at every space. */
	while (*value && parser->next < parser->end &&
	       (value[strlen(value) - 1] == ',' || same_text(value, "[") ||
		(strchr("\"'", *value) && !strchr(value + 1, *value))))
		value = scope_printf(parser->scope, "%s %s", value, take_word(parser));

	size_t length = strlen(value);

	if (length >= 2 && strchr("\"'", *value) && value[length - 1] == *value)
		return scope_printf(parser->scope, "%.*s", (int)length - 2, value + 1);
	return value;
}

static const char *parse_option(struct parser *parser, const struct option *option,
				const char *rest)
{
	bool adds_up = text_in_list(option->name, "dev cpu");
	const char *value = option->value ? take_value(parser, rest) : NULL;

	if (!option->value && *rest)
		return scope_printf(parser->scope, "%s takes no value", option->name);
	if (value && !*value)
		return scope_printf(parser->scope, "%s needs a value: %s=%s", option->name,
				    option->name, option->value);
	vec_each(earlier, &parser->given)
		if (*earlier == option && value && !adds_up)
			return scope_printf(parser->scope, "%s= is given twice; it takes one value",
					    option->name);
	*vec_push(parser->scope, &parser->given) = option;

	const char *expected = option->parse(parser->scope, parser->options, value);

	/* The views write "2.5 ms", "33.7 s" and "txq 0", and those get pasted back. */
	if ((text_in_list(option->value, "D T") || same_text(option->name, "queue")) &&
	    parser->next < parser->end) {
		if (!option->parse(parser->scope, parser->options,
				   scope_printf(parser->scope, "%s %s", value, take_word(parser))))
			return NULL;
		parser->next--;
		option->parse(parser->scope, parser->options, value);
	}
	return expected ? scope_printf(parser->scope, "%s=%s: expected %s", option->name,
				       shown(parser, value), expected)
			: NULL;
}

static const char *parse_word(struct parser *parser)
{
	const char *word = take_word(parser);
	const char *name = word + min_u64(strspn(word, "-"), 2);
	size_t length = strcspn(name, "=");

	if (!*word)
		return NULL;
	if (is_named("help", name, length) || same_text(word, "-h")) {
		parser->options->wants_help = true;
		return NULL;
	}
	for (const struct view *view = all_views; view->name; view++) {
		if (is_named(view->name, name, strlen(name))) {
			add_view(parser->options, view);
			return NULL;
		}
	}
	for (const struct option *option = all_options; option->name; option++)
		if (is_named(option->name, name, length))
			return parse_option(parser, option, name + length);
	if (name != word || name[length])
		return options_unknown_word(parser->scope, word);
	*vec_push(parser->scope, &parser->options->bare_words) = word;
	return NULL;
}

/* What export takes depends on the kind of file. */
static unsigned taken_by(const struct options *options, const struct view *view)
{
	export_writer *write = export_writer_for(options->settings.out_path);

	if (view->show != view_export)
		return view->takes;
	if (write == export_pcapng)
		return TAKES_OUT | TAKES_WAITING;
	return view->takes & ~TAKES_SKB & ~(write == export_tracedat ? 0 : TAKES_PAYLOAD);
}

unsigned options_taken(const struct options *options)
{
	unsigned taken = TAKES_JSON | TAKES_MASK;

	for (size_t i = 0; i < options->view_count; i++)
		taken |= taken_by(options, options->views[i]);
	return taken;
}

bool options_give_verdict(const struct options *options)
{
	for (size_t i = 0; i < options->view_count; i++) {
		const struct view *view = options->views[i];

		if (view->show == view_export
			    ? export_writer_for(options->settings.out_path) == export_html
			    : (view->takes & TAKES_THRESHOLDS) != 0)
			return true;
	}
	return false;
}

/* `export x.html` and `case x` name the output. Other bare words may be devices, which only the
 * dump can tell. */
static const char *place_bare_words(struct scope *scope, struct options *options)
{
	struct lines *words = &options->bare_words;
	size_t kept = 0;

	vec_each(word, words) {
		const char *ending = strrchr(*word, '.');
		bool may_be_device = options_taken(options) & TAKES_DEV;
		struct prefix endpoint, *either = &options->settings.filter.either;

		if ((options_taken(options) & TAKES_SOCKET) && !parse_endpoint(*word, &endpoint)) {
			if (either->version || either->port.known)
				return "two addresses are given; name the ends with src= and dst=";
			*either = endpoint;
		} else if ((options_taken(options) & TAKES_SOCKET) && strchr(*word, ':') &&
			   isdigit((unsigned char)(*word)[strlen(*word) - 1]) &&
			   strchr(*word, '.')) {
			return scope_printf(scope, "%s: expected %s; a dump has no host names",
					    text_escape(scope, *word, MAX_WORD_SHOWN),
					    parse_endpoint(*word, &endpoint));
		} else if ((options_taken(options) & TAKES_OUT) && !options->settings.out_path &&
			   (!may_be_device || (ending && isalpha((unsigned char)ending[1]))))
			options->settings.out_path = *word;
		else if (may_be_device)
			words->items[kept++] = *word;
		else
			return options_unknown_word(scope, *word);
	}
	words->count = kept;
	return NULL;
}

/* An option that was silently ignored would pass for a filter that matched. */
static const char *check_applies(struct parser *parser, const struct option *option)
{
	struct lines views = { 0 };

	if (options_taken(parser->options) & option->group)
		return NULL;
	if (parser->options->views[0]->takes & option->group)
		return scope_printf(parser->scope, "%s%s %s to a .pcapng%s file", option->name,
				    option->value ? "=" : "",
				    option->group & TAKES_WAITING ? "applies only"
								  : "does not apply",
				    option->group == TAKES_PAYLOAD ? " or .dat" : "");
	for (const struct view *view = all_views; view->name; view++)
		if (view->takes & option->group)
			*vec_push(parser->scope, &views) = view->name;
	return scope_printf(parser->scope, "%s%s does not apply to %s; it applies to: %s",
			    option->name, option->value ? "=" : "", parser->options->views[0]->name,
			    lines_join(parser->scope, &views, views.count));
}

const char *options_parse(struct scope *scope, size_t count, const char *const *words,
			  struct options *options)
{
	struct parser parser = { scope, options, words, words + count, { 0 } };
	const struct settings *settings = &options->settings;
	const char *mistake = NULL;

	*options = (struct options){ .settings.thresholds = DEFAULT_THRESHOLDS };
	while (parser.next < parser.end && !mistake)
		mistake = parse_word(&parser);
	if (!options->view_count) {
		add_view(options, &all_views[0]);
		add_view(options, &all_views[1]);
	}
	if (!mistake)
		mistake = place_bare_words(scope, options);
	for (size_t i = 0; i < parser.given.count && !mistake; i++)
		mistake = check_applies(&parser, parser.given.items[i]);
	if (mistake)
		return mistake;
	/* perf prints rx before tx, whatever the order of its words. */
	if (settings->perf_style && options->views[0] == &all_views[1] &&
	    options->views[1] == &all_views[0]) {
		options->views[0] = &all_views[0];
		options->views[1] = &all_views[1];
	}
	if (settings->debug && !settings->perf_style)
		return "debug belongs to style=perf; add that, or use `netdev_times info`";
	if (settings->perf_style && settings->json)
		return "style=perf is a text layout; leave out either it or json";
	options->wants_mask |= options->key_path != NULL;
	if (options->wants_mask && settings->payload)
		return "payload cannot be masked; leave out either it or mask";
	if (options->wants_mask && options_name(options, "arm"))
		return "mask does not apply to arm, whose script is for the customer's own machine";
	if (options->last.known && options->since)
		return "last= and since= both set the start; give one of them";
	return NULL;
}
