// SPDX-License-Identifier: GPL-2.0-or-later
#include "fake/parts.h"

#define MAX_WORDS 100

static unsigned features_of(const char *name)
{
	for (const struct fake_generation *row = fake_generations; row->name; row++)
		if (same_text(row->name, name))
			return row->features;
	fake_misuse("no such generation", name);
}

struct fake *fake_boot(struct fake_machine machine)
{
	struct fake *kernel = calloc(1, sizeof(*kernel));

	if (!kernel)
		fake_misuse("out of", "memory");
	machine.generation = machine.generation ? machine.generation : "6.1";
	machine.name = machine.name ? machine.name : "x86_64";
	machine.word_size = machine.word_size ? machine.word_size : 8;
	machine.page_size = machine.page_size ? machine.page_size : 4096;
	machine.cpus = machine.cpus ? machine.cpus : 2;
	machine.ring_pages = machine.ring_pages ? machine.ring_pages : 16;
	kernel->machine = machine;
	kernel->features = features_of(machine.generation);
	kernel->context_flags = scope_array(&kernel->scope, machine.cpus, uint8_t);
	memory_open(kernel);
	fake_put(kernel, fake_define(kernel, "nr_cpu_ids", 4), 4, machine.cpus);
	layouts_declare(kernel);
	events_boot(kernel);
	tracing_boot(kernel);
	devices_boot(kernel);
	return kernel;
}

void fake_free(struct fake *kernel)
{
	memory_close(kernel);
	scope_release(&kernel->scope);
	free(kernel->output);
	free(kernel);
}

static bool find_symbol(void *context, const char *name, uint64_t *address)
{
	const struct fake_symbol *symbol = memory_symbol(context, name);

	((struct fake *)context)->symbols_missed += !symbol;
	*address = symbol ? symbol->value : 0;
	return symbol && symbol->size;
}

static bool find_enumerator(void *context, const struct type_home *home, const char *name,
			    int64_t *value)
{
	const struct fake_symbol *symbol = memory_symbol(context, name);

	(void)home;
	*value = symbol ? (int64_t)symbol->value : 0;
	return symbol && !symbol->size;
}

void fake_prototype(struct fake *kernel, const char *function, const char *prototype)
{
	if (!memory_symbol(kernel, function))
		fake_define(kernel, function, 64);
	vec_each(symbol, &kernel->symbols)
		if (same_text(symbol->name, function))
			symbol->prototype = prototype;
}

static const char *find_prototype(void *context, struct scope *scope, const char *function)
{
	const struct fake_symbol *symbol = memory_symbol(context, function);

	(void)scope;
	return symbol ? symbol->prototype : NULL;
}

static bool symbolize(void *context, uint64_t address, char *name, uint64_t *offset)
{
	const struct fake *kernel = context;

	vec_each(symbol, &kernel->symbols) {
		if (address - symbol->value >= symbol->size)
			continue;
		snprintf(name, SYMBOL_NAME_SIZE, "%s", symbol->name);
		*offset = address - symbol->value;
		return true;
	}
	return false;
}

static bool get_task(void *context, size_t index, struct task_entry *task)
{
	const struct fake *kernel = context;

	if (index < kernel->tasks.count)
		*task = kernel->tasks.items[index];
	return index < kernel->tasks.count;
}

static void pause_for(void *context, unsigned milliseconds)
{
	struct fake *kernel = context;

	if (kernel->meanwhile)
		kernel->meanwhile(milliseconds);
}

static bool is_cancelled(void *context, uint64_t done, uint64_t total)
{
	struct fake *kernel = context;

	(void)done;
	(void)total;
	return ++kernel->polls == kernel->cancel_at;
}

/* A struct page is a word that holds the address of its memory. */
static bool page_start(void *context, uint64_t page, uint64_t *physical)
{
	struct fake *kernel = context;
	unsigned char word[8];

	if (!memory_read(kernel, page, word, kernel->machine.word_size))
		return false;
	*physical = fake_get(kernel, page, kernel->machine.word_size);
	return true;
}

struct target fake_target(struct fake *kernel)
{
	static const struct target_ops ops = {
		.read = memory_read,
		.page_start = page_start,
		.read_physical = memory_read,
		.symbol = find_symbol,
		.symbolize = symbolize,
		.member = types_member,
		.type_size = types_size,
		.enumerator = find_enumerator,
		.describe = types_describe,
		.prototype = find_prototype,
		.task = get_task,
		.pause = pause_for,
		.cancelled = is_cancelled,
	};

	fake_sync(kernel);
	kernel->polls = kernel->reads = kernel->symbols_missed = 0;
	return (struct target){ .ops = &ops,
				.context = kernel,
				.word_size = kernel->machine.word_size,
				.page_size = kernel->machine.page_size,
				.stack_size = 4 * kernel->machine.page_size,
				.release = kernel->machine.generation,
				.machine = kernel->machine.name,
				.has_few_types = !kernel->claims_all_types,
				.live = kernel->live };
}

enum status fake_run_to(struct fake *kernel, const char *command, out_sink *sink, void *context)
{
	struct scope scope = { 0 };
	struct target target = fake_target(kernel);
	struct invocation invocation = { &scope, &target, out_open(&scope, sink, context), "fake",
					 .folder = NULL };
	char *rest = scope_printf(&scope, "%s", command);
	const char *words[MAX_WORDS];
	size_t count = 0;

	while (rest && count < MAX_WORDS) {
		words[count] = strsep(&rest, " ");
		count += *words[count] != '\0';
	}
	kernel->status = command_run(&invocation, count, words);
	scope_release(&scope);
	return kernel->status;
}

static bool write_to_stream(void *stream, const char *bytes, size_t size)
{
	return fwrite(bytes, 1, size, stream) == size;
}

const char *fake_run(struct fake *kernel, const char *command)
{
	size_t size;

	free(kernel->output);

	FILE *stream = open_memstream(&kernel->output, &size);

	if (!stream)
		fake_misuse("out of", "memory");
	fake_run_to(kernel, command, write_to_stream, stream);
	fclose(stream);
	return kernel->output;
}
