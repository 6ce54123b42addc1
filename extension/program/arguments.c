// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/arguments.h"

#include <stdio.h>
#include <strings.h>

#include "cli/options.h"
#include "program/in_crash.h"
#include "program/process.h"
#include "util/text.h"

#define CRASH_FLAGS                                                                                \
	"-f -S --active --kmem_cache_delay --no_data_debug --no_elf_notes --no_ikconfig "          \
	"--no_kallsyms --no_kmem_cache --no_modules --no_panic --no_strip --readnow --smp "        \
	"--zero_excluded"
#define CRASH_SETTINGS                                                                             \
	"-d -m -p --cpus --hash --kaslr --kvmhost --kvmio --machdep --mod --offline --reloc --src"
#define VALUE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_=,.:/@+-"

static const char usage[] =
	"usage: netdev-times [CRASH-OPTION...] [VMLINUX] VMCORE [VIEW...] [OPTION...]\n"
	"       netdev-times live [VIEW...] [OPTION...]\n"
	"       netdev-times triage PATH... [OPTION...]\n"
	"       netdev-times compare A B | live [OPTION...]\n"
	"\n"
	"  netdev-times vmcore summary diagnose\n"
	"  netdev-times vmcore.tar.xz case out=ticket\n"
	"  netdev-times vmlinux vmcore tx dev=eth0 json\n"
	"  netdev-times --zero_excluded vmlinux vmcore info\n"
	"\n"
	"VMCORE is a dump, kdump's folder, an archive of either, a trace.dat or a kernel log.\n"
	"A dump of Linux 6.0 or later needs no VMLINUX. Otherwise it takes the one from\n"
	"the kernel's installed debug package. A System.map can stand in for it.\n"
	"\n"
	"Exit status: 0 clear, 1 fault, 2 error, 3 unknown, 4 partial. Only triage and\n"
	"the views \"diagnose\" and \"case\" give a verdict; the others exit with 0 or 2.\n"
	"\n"
	"netdev_times(7) has the views and options, netdev-times(1) crash's options.\n";

static void add_setting(struct job *job, const char *option, const char *value)
{
	if (!value)
		die("%s needs a value", option);
	if (same_text(option, "--mod")) {
		job->module_folder = value;
	} else if (same_text(option, "--src")) {
		job->source_folder = value;
	} else if (!*value || value[strspn(value, VALUE_CHARACTERS)]) {
		die("'%s' is not a value for %s: use only letters, digits and _=,.:/@+-",
		    shown(value), option);
	} else {
		*vec_push(&program_scope, &job->crash_options) = option;
		*vec_push(&program_scope, &job->crash_options) = value;
	}
}

static char **take_crash_options(struct job *job, char **words)
{
	for (; *words && **words == '-'; words++) {
		const char *equals = starts_with(*words, "--") ? strchr(*words, '=') : NULL;
		const char *option =
			equals ? text_of("%.*s", (int)(equals - *words), *words) : *words;

		if (text_in_list(option, "-h --help")) {
			fputs(usage, stdout);
			exit(EXIT_CLEAR);
		}
		if (same_text(option, "--version")) {
			puts("netdev-times " VERSION);
			exit(EXIT_CLEAR);
		}
		if (same_text(*words, "--"))
			return words + 1;
		if (text_in_list(*words, CRASH_FLAGS))
			*vec_push(&program_scope, &job->crash_options) = option;
		else if (text_in_list(option, CRASH_SETTINGS))
			add_setting(job, option, equals ? equals + 1 : *++words);
		else
			die("%s is not among the options passed on to crash; ours go after VMCORE",
			    shown(option));
	}
	return words;
}

static bool is_our_word(const char *word)
{
	word += strspn(word, "-");
	for (const struct view *view = all_views; view->name; view++)
		if (strcasecmp(word, view->name) == 0)
			return true;
	for (const struct option *option = all_options; option->name; option++)
		if (strncasecmp(word, option->name, strlen(option->name)) == 0 &&
		    strchr("=", word[strlen(option->name)]))
			return true;
	return false;
}

static _Noreturn void refuse(struct file file)
{
	if (file.kind == FILE_MISSING && !strchr(file.path, '/') && is_our_word(file.path))
		die("name a vmcore before \"%s\", or `live` for this machine; --help says more",
		    shown(file.path));
	refuse_file(file);
}

static bool take_symbols(struct inputs *inputs, struct file file)
{
	const char **taken = file.kind == FILE_VMLINUX	    ? &inputs->vmlinux
			     : file.kind == FILE_SYSTEM_MAP ? &inputs->system_map
							    : NULL;

	if (taken && !*taken)
		*taken = file.path;
	return taken && *taken == file.path;
}

/* Behind the dump, a file that is of no use may be a word: "diagnose", or the name to export to. */
static bool take_companion(struct inputs *inputs, struct file file)
{
	enum file_kind first = inputs->evidence.items->kind;

	if (is_our_word(file.path))
		return false;
	if (file.kind == FILE_OTHER && file.what && strstr(file.what, "vmlinuz"))
		refuse(file);
	if (file.kind == FILE_CORE && first == FILE_CORE)
		*vec_push(&program_scope, &inputs->evidence) = file;
	else if (file.kind == FILE_VMWARE && first == FILE_RAW_MEMORY)
		*inputs->evidence.items = file;
	else if (file.kind == FILE_LOG && first < FILE_TRACE_DAT)
		inputs->log = file.path;
	else if (file.kind != FILE_RAW_MEMORY || first != FILE_VMWARE)
		return take_symbols(inputs, file);
	return true;
}

static struct file examine_word(const char *word)
{
	struct file file = file_examine(word);

	if (same_text(word, "live") && file.kind > FILE_PACKED)
		return (struct file){ "/proc/kcore", FILE_LIVE, NULL };
	return file;
}

static char **take_files(struct inputs *inputs, char **words)
{
	for (; !inputs->evidence.count; words++) {
		if (!*words && (inputs->vmlinux || inputs->system_map))
			die("%s is not a dump; name a vmlinux and a vmcore", shown(words[-1]));
		if (!*words)
			die("name a vmcore; --help says more");

		struct file file = examine_word(*words);

		if (take_symbols(inputs, file))
			continue;
		/* crash reads more formats than are known here. */
		if (!is_evidence(file.kind) && (file.kind != FILE_OTHER || file.what ||
						!(inputs->vmlinux || crash_knows(*words))))
			refuse(file);
		*vec_push(&program_scope, &inputs->evidence) = file;
	}
	while (*words && take_companion(inputs, file_examine(*words)))
		words++;
	return words;
}

static void take_paths(struct arguments *arguments, char **words)
{
	for (; *words; words++) {
		struct file file = examine_word(*words);
		bool is_word = file.kind == FILE_MISSING && is_our_word(*words);

		if (is_word || same_text(*words, "json"))
			*vec_push(&program_scope, &arguments->job.words) = *words;
		else if (!same_text(*words, "--") && !take_symbols(&arguments->job.inputs, file))
			*vec_push(&program_scope, &arguments->paths) = file;
	}
}

struct arguments arguments_parse(char **words)
{
	struct arguments arguments = { ONE_DUMP };

	words = take_crash_options(&arguments.job, words);
	if (text_in_list(*words, "triage compare") && file_examine(*words).kind > FILE_PACKED) {
		arguments.command = same_text(*words, "triage") ? TRIAGE : COMPARE;
		take_paths(&arguments, words + 1);
		return arguments;
	}
	words = take_files(&arguments.job.inputs, words);
	if (arguments.job.inputs.evidence.items->kind == FILE_LIVE &&
	    same_text(*words, "compare")) {
		arguments.command = COMPARE;
		arguments.paths = arguments.job.inputs.evidence;
		words++;
	}
	for (; *words; words++)
		*vec_push(&program_scope, &arguments.job.words) = *words;
	return arguments;
}
