// SPDX-License-Identifier: GPL-2.0-or-later
/* struct target and its ops over a recording. The same code records and replays. */
#include "recording.h"

#include <error.h>
#include <stdio.h>

/* The fields of struct target that a back end sets: those that hold a value, and the strings. */
#define TARGET_VALUES(X)                                                                           \
	X(word_size)                                                                               \
	X(page_size)                                                                               \
	X(stack_size)                                                                              \
	X(live)                                                                                    \
	X(has_module_debug_info)                                                                   \
	X(has_few_types)
#define TARGET_STRINGS(X)                                                                          \
	X(release)                                                                                 \
	X(machine)

_Static_assert(sizeof(struct target_ops) == 14 * sizeof(void *),
	       "struct target_ops has changed, and recorded_ops below must follow");

struct question {
	struct recording *recording;
	char text[1000];
};

static void not_recorded(const char *what)
{
	error(EXIT_NOT_RECORDED, 0,
	      "\"%s\" was not recorded. The extension reads more than it did, so record again: "
	      "tests/replay/record",
	      what);
}

/* Words a question. Returns the source if that must be asked, and else NULL. */
static PRINTF_LIKE(3) const
	struct target *ask(struct question *question, void *context, const char *format, ...)
{
	struct recording *recording = question->recording = context;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(question->text, sizeof(question->text), format, arguments);
	va_end(arguments);
	return recording_find(recording, question->text) ? NULL : recording->source;
}

static void keep(const struct question *question, bool found, const void *bytes, size_t size)
{
	recording_add(question->recording, question->text, bytes, found ? size : 0);
}

static void keep_text(const struct question *question, const char *text)
{
	keep(question, text, text, text ? strlen(text) + 1 : 0);
}

static struct answer_bytes answer_to(const struct question *question)
{
	const struct answer_bytes *answer = recording_find(question->recording, question->text);

	if (!answer && !question->recording->forgiving)
		not_recorded(question->text);
	return answer ? *answer : (struct answer_bytes){ 0 };
}

static bool recall(const struct question *question, void *bytes, size_t size)
{
	struct answer_bytes answer = answer_to(question);

	if (!answer.size)
		return false;
	/* The struct has changed since. */
	if (answer.size != size)
		not_recorded(question->text);
	memcpy(bytes, answer.bytes, size);
	return true;
}

static void fetch(struct recording *recording, enum space space, uint64_t address, size_t size,
		  const char *hole)
{
	const struct target *source = recording->source;
	uint64_t start = address - address % recording->grain;
	size_t length = (address - start + size + recording->grain - 1) / recording->grain *
			recording->grain;
	unsigned char bytes[RECORDED_PAGE];

	if ((space == VIRTUAL ? source->ops->read
			      : source->ops->read_physical)(source->context, start, bytes, length))
		recording_add_memory(recording, space, start, bytes, length);
	else
		recording_add(recording, hole, NULL, 0);
}

static const unsigned char *recorded_bytes(const struct recording *recording, enum space space,
					   uint64_t address, size_t size)
{
	size_t offset = address % RECORDED_PAGE;
	const struct recorded_page *page = map_get(&recording->pages[space], address - offset);

	return page && !memchr(page->present + offset, false, size) ? page->bytes + offset : NULL;
}

/* The range lies within a page. NULL if the dump lacks that page. */
static const unsigned char *bytes_at(struct recording *recording, enum space space,
				     uint64_t address, size_t size)
{
	const unsigned char *bytes = recorded_bytes(recording, space, address, size);
	struct question hole;

	if (bytes || recording->forgiving)
		return bytes;
	if (ask(&hole, recording, "%s page %" PRIx64, space == VIRTUAL ? "the" : "the physical",
		address - address % RECORDED_PAGE))
		fetch(recording, space, address, size, hole.text);
	bytes = recorded_bytes(recording, space, address, size);
	if (!bytes && !recording_find(recording, hole.text))
		not_recorded(
			scope_printf(&recording->scope, "%zu bytes at %" PRIx64, size, address));
	return bytes;
}

static bool read_space(struct recording *recording, enum space space, uint64_t address, void *bytes,
		       size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = min_u64(size - done, RECORDED_PAGE - (address + done) % RECORDED_PAGE);

		const unsigned char *found = bytes_at(recording, space, address + done, part);

		if (!found)
			return false;
		memcpy((char *)bytes + done, found, part);
	}
	return true;
}

static bool read_virtual(void *context, uint64_t address, void *bytes, size_t size)
{
	struct recording *recording = context;

	if (recording->on_read)
		recording->on_read(address, size);
	return read_space(recording, VIRTUAL, address, bytes, size);
}

static bool read_physical(void *context, uint64_t physical, void *bytes, size_t size)
{
	return read_space(context, PHYSICAL, physical, bytes, size);
}

static bool page_start(void *context, uint64_t page, uint64_t *physical)
{
	struct question question;
	const struct target *source = ask(&question, context, "page_start %" PRIx64, page);

	if (source)
		keep(&question, source->ops->page_start(source->context, page, physical), physical,
		     sizeof(*physical));
	return recall(&question, physical, sizeof(*physical));
}

static bool is_hidden(const struct recording *recording, const char *name)
{
	for (const char *at = recording->hidden; at && *at; at += *at == ',') {
		size_t length = strcspn(at, ",");

		if (strlen(name) == length && starts_with(at, name))
			return true;
		at += length;
	}
	return false;
}

static bool find_symbol(void *context, const char *name, uint64_t *address)
{
	struct question question;
	const struct target *source = ask(&question, context, "symbol %s", name);

	if (is_hidden(context, name))
		return false;
	if (source)
		keep(&question, source->ops->symbol(source->context, name, address), address,
		     sizeof(*address));
	return recall(&question, address, sizeof(*address));
}

static bool symbolize(void *context, uint64_t address, char *name, uint64_t *offset)
{
	struct question question;
	const struct target *source = ask(&question, context, "symbolize %" PRIx64, address);
	char text[SYMBOL_NAME_SIZE + 32], *rest;

	if (source) {
		bool found = source->ops->symbolize(source->context, address, name, offset);

		if (found)
			snprintf(text, sizeof(text), "%" PRIx64 " %s", *offset, name);
		keep_text(&question, found ? text : NULL);
	}

	const char *answer = answer_to(&question).bytes;

	if (!answer)
		return false;
	*offset = strtoull(answer, &rest, 16);
	snprintf(name, SYMBOL_NAME_SIZE, "%s", rest + 1);
	return true;
}

static bool find_member(void *context, const char *type, const char *name, struct member *member)
{
	struct question question;
	const struct target *source = ask(&question, context, "member %s.%s", type, name);

	if (source)
		keep(&question, source->ops->member(source->context, type, name, member), member,
		     sizeof(*member));
	return recall(&question, member, sizeof(*member));
}

static bool type_size(void *context, const char *type, size_t *size)
{
	struct question question;
	const struct target *source = ask(&question, context, "type_size %s", type);

	if (source)
		keep(&question, source->ops->type_size(source->context, type, size), size,
		     sizeof(*size));
	return recall(&question, size, sizeof(*size));
}

static bool enumerator(void *context, const struct type_home *home, const char *name,
		       int64_t *value)
{
	struct question question;
	const struct target *source =
		ask(&question, context, "enumerator %s at %" PRIx64, name, home->code);

	if (source)
		keep(&question, source->ops->enumerator(source->context, home, name, value), value,
		     sizeof(*value));
	return recall(&question, value, sizeof(*value));
}

static bool describe(void *context, struct scope *scope, const struct type_home *home,
		     const char *path, struct shape *shape)
{
	struct question question;
	const struct target *source =
		ask(&question, context, "describe %s at %" PRIx64, path, home->code);

	if (source)
		keep(&question, source->ops->describe(source->context, scope, home, path, shape),
		     shape, sizeof(*shape));
	return recall(&question, shape, sizeof(*shape));
}

static const char *prototype(void *context, struct scope *scope, const char *function)
{
	struct question question;
	const struct target *source = ask(&question, context, "prototype %s", function);

	if (source)
		keep_text(&question, source->ops->prototype(source->context, scope, function));
	return answer_to(&question).bytes;
}

static bool get_task(void *context, size_t index, struct task_entry *task)
{
	struct question question;
	const struct target *source = ask(&question, context, "task %zu", index);

	if (is_hidden(context, "init_task"))
		return false;
	if (source)
		keep(&question, source->ops->task(source->context, index, task), task,
		     sizeof(*task));
	return recall(&question, task, sizeof(*task));
}

static void do_not_pause(void *context, unsigned milliseconds)
{
	(void)context;
	(void)milliseconds;
}

static bool never_cancelled(void *context, uint64_t done, uint64_t total)
{
	(void)context;
	(void)done;
	(void)total;
	return false;
}

/* load_module is left out, as it is at crash's prompt. */
static const struct target_ops recorded_ops = {
	.read = read_virtual,
	.page_start = page_start,
	.read_physical = read_physical,
	.symbol = find_symbol,
	.symbolize = symbolize,
	.member = find_member,
	.type_size = type_size,
	.enumerator = enumerator,
	.describe = describe,
	.prototype = prototype,
	.task = get_task,
	.pause = do_not_pause,
	.cancelled = never_cancelled,
};

static void take_value(struct recording *recording, struct target *target, const char *name,
		       size_t offset, size_t size)
{
	struct question question;
	const struct target *source = ask(&question, recording, "target.%s", name);

	if (source)
		keep(&question, true, (const char *)source + offset, size);
	recall(&question, (char *)target + offset, size);
}

static const char *take_string(struct recording *recording, const char *name, size_t offset)
{
	struct question question;
	const struct target *source = ask(&question, recording, "target.%s", name);

	if (source)
		keep_text(&question, *(const char *const *)((const char *)source + offset));
	return answer_to(&question).bytes;
}

/* A field that is in neither list would be 0 in every replay, and nobody would notice. */
static void check_nothing_is_left_out(const struct target *source)
{
	static const struct target zeros;
	struct target rest;

	memcpy(&rest, source, sizeof(rest));
#define CLEAR(field) memcpy(&rest.field, &zeros.field, sizeof(__typeof__(rest.field)));
	TARGET_VALUES(CLEAR)
	TARGET_STRINGS(CLEAR)
	CLEAR(ops)
	CLEAR(context)
	CLEAR(learned)
	for (size_t i = 0; i < sizeof(rest); i++)
		if (((const char *)&rest)[i])
			error(2, 0,
			      "the field at byte %zu of struct target is not recorded; add it to "
			      "TARGET_VALUES in %s",
			      i, __FILE__);
}

struct target *recording_target(struct recording *recording, struct scope *scope)
{
	struct target *target = scope_new(scope, struct target);

	if (recording->source)
		check_nothing_is_left_out(recording->source);
	target->ops = &recorded_ops;
	target->context = recording;
#define TAKE_VALUE(field)                                                                          \
	take_value(recording, target, #field, offsetof(struct target, field),                      \
		   sizeof(target->field));
#define TAKE_STRING(field)                                                                         \
	target->field = take_string(recording, #field, offsetof(struct target, field));
	TARGET_VALUES(TAKE_VALUE)
	TARGET_STRINGS(TAKE_STRING)
	return target;
}

enum status recording_run(struct recording *recording, size_t count, const char *const *words,
			  out_sink *sink)
{
	bool hides = count && starts_with(words[0], "hide=");
	struct scope scope = { 0 };
	struct invocation invocation = { .scope = &scope,
					 .target = recording_target(recording, &scope),
					 .out = out_open(&scope, sink, NULL),
					 .host_version = "replay" };

	recording->hidden = hides ? words[0] + strlen("hide=") : NULL;

	enum status status = command_run(&invocation, count - hides, words + hides);

	scope_release(&scope);
	return status;
}
