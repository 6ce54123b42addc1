// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/process.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/text.h"

struct scope program_scope;

static volatile sig_atomic_t signal_caught;
/* If the folder could not be made, that matters only to work that needs it. */
static const char *work_folder, *why_no_folder;

enum exit_status exit_status_of(enum status status)
{
	static const enum exit_status statuses[] = {
		[STATUS_PARTIAL] = EXIT_PARTIAL,
		[STATUS_UNKNOWN] = EXIT_UNKNOWN,
		[STATUS_FAULT] = EXIT_FAULT,
		[STATUS_ERROR] = EXIT_ERROR,
	};

	return statuses[status];
}

const char *shown(const char *name)
{
	return text_escape_typed(&program_scope, name);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "netdev-times: %s\n", scope_vprintf(&program_scope, format, args));
	va_end(args);
	exit(EXIT_ERROR);
}

static void note_signal(int number)
{
	signal_caught = number;
}

void catch_signals(void)
{
	struct sigaction action = { .sa_handler = note_signal };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
	/* Each write then fails, and its caller says why. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

bool interrupted(void)
{
	return signal_caught;
}

const char *work_path(const char *name)
{
	if (!work_folder)
		die("%s", why_no_folder);
	return text_of("%s/%s", work_folder, name);
}

char *read_whole_file(const char *path)
{
	FILE *file = fopen(path, "re");
	struct out *text = out_open_memory(&program_scope);
	char piece[BUFSIZ];

	if (!file)
		return NULL;
	for (size_t size; (size = fread(piece, 1, sizeof(piece), file));)
		out_bytes(text, piece, size);
	fclose(file);
	return (char *)out_memory_text(text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	remove(path);
	return 0;
}

void child_start(struct child *child, enum exit_status (*work)(const void *), const void *argument)
{
	const char *parent = getenv("TMPDIR");

	parent = work_folder ? work_folder : parent && *parent ? parent : "/tmp";

	char *made = mkdtemp(text_of("%s/netdev-times.XXXXXX", parent));
	const char *why = text_of("cannot make a folder in %s: %s; set TMPDIR to another place",
				  shown(parent), strerror(errno));

	child->folder = made ? realpath(made, NULL) : NULL;
	fflush(NULL);
	child->pid = fork();
	if (child->pid < 0)
		die("cannot start a process: %s", strerror(errno));
	if (child->pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	work_folder = child->folder;
	why_no_folder = why;
	if ((child->output && !freopen(child->output, "we", stdout)) ||
	    (child->errors && !freopen(child->errors, "we", stderr)))
		exit(EXIT_ERROR);
	exit((int)work(argument));
}

static void report_death(const struct child *child, int number)
{
	FILE *errors = child->errors ? fopen(child->errors, "ae") : stderr;

	if (!errors)
		return;
	fprintf(errors, "netdev-times: reading ended with \"%s\"; the file is probably damaged\n",
		strsignal(number));
	if (child->errors)
		fclose(errors);
}

struct child *child_wait(struct child *children, size_t count)
{
	for (;;) {
		int status = 0;

		for (size_t i = 0; i < count && interrupted(); i++)
			if (children[i].pid)
				kill(children[i].pid, SIGTERM);

		pid_t pid = wait(&status);

		if (pid < 0 && errno != EINTR)
			die("lost a process: %s", strerror(errno));
		for (struct child *child = children; pid > 0 && child < children + count; child++) {
			if (child->pid != pid)
				continue;
			child->pid = 0;
			child->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_ERROR;
			if (WIFSIGNALED(status))
				report_death(child, WTERMSIG(status));
			if (child->folder)
				nftw(child->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
			return child;
		}
	}
}
