// SPDX-License-Identifier: GPL-2.0-or-later
#include "check.h"

struct fake *kernel;
static struct scope registry;
static VEC(struct CMUnitTest) tests;

static int shut_down(void **state)
{
	(void)state;
	if (kernel)
		fake_free(kernel);
	kernel = NULL;
	return 0;
}

void boot(struct fake_machine machine)
{
	shut_down(NULL);
	kernel = fake_boot(machine);
	fake_device(kernel, "eth0", 1);
}

void register_test(const char *name, CMUnitTestFunction function)
{
	*vec_push(&registry, &tests) = (struct CMUnitTest){ .name = name,
							    .test_func = function,
							    .teardown_func = shut_down };
}

/* The one argument, if there is one, is a glob for the names of the tests to run. */
int main(int count, char **arguments)
{
	if (count > 1)
		cmocka_set_test_filter(arguments[1]);
	return _cmocka_run_group_tests("unit", tests.items, tests.count, NULL, NULL) != 0;
}

const char *text_of(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = scope_vprintf(&kernel->scope, format, args);
	va_end(args);
	return text;
}

/* libtraceevent leaks a token when it gives up on a damaged format. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's name
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:tep_parse_format";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

const char *run(const char *command)
{
	const char *output = text_of("%s", fake_run(kernel, command));

	for (const char *byte = output; *byte; byte++)
		if (*byte != '\n' && (*byte < ' ' || *byte > '~'))
			fail_msg("`%s` printed the byte 0x%02x", command, (unsigned char)*byte);
	return output;
}

static void check_keys(const cJSON *json) // NOLINT(misc-no-recursion)
{
	for (const cJSON *item = json ? json->child : NULL; item; item = item->next) {
		if (item->string && cJSON_GetObjectItemCaseSensitive(json, item->string) != item)
			fail_msg("the key %s is given twice", item->string);
		check_keys(item);
	}
}

static void free_json(void *json)
{
	cJSON_Delete(json);
}

const cJSON *parse_json(const char *output)
{
	cJSON *json = cJSON_ParseWithOpts(output, NULL, true);

	if (!json)
		fail_msg("this is no JSON document: %.300s", output);
	scope_defer(&kernel->scope, free_json, json);
	check_keys(json);
	return json;
}

const cJSON *run_json(const char *command)
{
	return parse_json(run(text_of("json %s", command)));
}

const cJSON *at(const cJSON *json, const char *path)
{
	char steps[128];

	snprintf(steps, sizeof(steps), "%s", path);
	for (char *rest = steps; rest && *rest;) {
		const char *step = strsep(&rest, ".");

		json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10))
					   : cJSON_GetObjectItemCaseSensitive(json, step);
		if (!json)
			fail_msg("no %s in %.600s", path, kernel->output);
	}
	return json;
}

/* An array stands for its length. */
static void put_row(struct out *out, const cJSON *json, const char *columns)
{
	char paths[256];

	snprintf(paths, sizeof(paths), "%s", columns);
	for (char *rest = paths; rest;) {
		const cJSON *value = at(json, strsep(&rest, " "));

		if (cJSON_IsString(value))
			out_text(out, value->valuestring);
		else if (cJSON_IsNumber(value))
			out_printf(out, "%.0f", value->valuedouble);
		else if (cJSON_IsArray(value))
			out_printf(out, "%d", cJSON_GetArraySize(value));
		else
			out_text(out, cJSON_IsNull(value)    ? "-"
				      : cJSON_IsFalse(value) ? "no"
							     : "yes");
		out_text(out, rest ? " " : "");
	}
}

const char *row(const cJSON *json, const char *path, const char *columns)
{
	struct out *out = out_open_memory(&kernel->scope);

	put_row(out, at(json, path), columns);
	return out_memory_text(out);
}

const char *table(const cJSON *json, const char *path, const char *columns)
{
	struct out *out = out_open_memory(&kernel->scope);

	for (const cJSON *item = at(json, path)->child; item; item = item->next) {
		put_row(out, item, columns);
		out_char(out, '\n');
	}
	return out_memory_text(out);
}

const char *warnings_of(const cJSON *json)
{
	return table(json, "warnings", "");
}

void check_text(const char *text, const char *part, bool wanted, const char *file, int line)
{
	if ((strstr(text, part) != NULL) == wanted)
		return;
	fprintf(stderr, "%s \"%s\" in:\n%.3000s\n", wanted ? "no" : "unwanted", part, text);
	_fail(file, line);
}

void emit_send(uint64_t time, unsigned cpu, unsigned skb, const char *dev, unsigned len)
{
	static const char *const events[] = { "queue", "start_xmit", "xmit" };

	for (size_t i = 0; i < COUNT_OF(events); i++)
		emit("%" PRIu64 " %u net_dev_%s %u %s %u", time + 10 * i, cpu, events[i], skb, dev,
		     len);
}

void emit_irq(uint64_t time, unsigned cpu, const char *name)
{
	emit("%" PRIu64 " %u irq_handler_entry 30 %s", time, cpu, name);
	emit("%" PRIu64 " %u softirq_raise 3", time + 10, cpu);
	emit("%" PRIu64 " %u irq_handler_exit 30 1", time + 20, cpu);
	emit("%" PRIu64 " %u softirq_entry 3", time + 30, cpu);
}

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t)(*seed >> 33) % limit;
}

void emit_numbered(unsigned cpu, unsigned first, unsigned last)
{
	for (unsigned number = first; number <= last; number++)
		emit("%u000 %u netif_receive_skb %u eth0 %u", number, cpu, number, number);
}

const char *numbers_found(const char *options)
{
	const char *ranges = "";
	int first = 0;

	for (const cJSON *item = at(run_json(text_of("events %s", options)), "events")->child; item;
	     item = item->next) {
		int number = at(item, "fields.len")->valueint;

		assert_string_equal(at(item, "time")->valuestring, text_of("0.%06d000", number));
		first = first ? first : number;
		if (item->next && at(item->next, "fields.len")->valueint == number + 1)
			continue;
		ranges = text_of("%s%s%d-%d", ranges, *ranges ? " " : "", first, number);
		first = 0;
	}
	return ranges;
}
