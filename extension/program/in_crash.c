// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * crash hands file names and command lines to the shell, and loads extensions and gdb scripts from
 * its working folder. So it runs in an empty folder of ours, sees files only under names that we
 * chose, and never sees the user's words: the extension reads those itself.
 */
#define _GNU_SOURCE
#include "program/in_crash.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "program/debug_files.h"
#include "program/output.h"

#define RELEASE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._+~-"
#define LOG_LINES_SHOWN 12
#define SECONDS_TO_END 5

struct session {
	const struct job *job;
	struct debug_files files;
	const char *release, *extension;
	/* The options and the files, as crash knows them. */
	struct lines options, dumps;
	int exit_status;
};

static const char *crash_name(void)
{
	const char *name = getenv("NETDEV_TIMES_CRASH");

	return name && *name ? name : "crash";
}

static const char *absolute(const char *path)
{
	return *path == '/' ? path : text_of("%s/%s", get_current_dir_name(), path);
}

const char *crash_program(void)
{
	const char *name = crash_name(), *folders = getenv("PATH");

	if (strchr(name, '/'))
		return access(name, X_OK) ? NULL : absolute(name);
	for (char *rest = text_of("%s", folders ? folders : ""), *folder;
	     (folder = strsep(&rest, ":"));)
		if (!access(text_of("%s/%s", folder, name), X_OK))
			return absolute(text_of("%s/%s", folder, name));
	return NULL;
}

static const char *link_as(const char *path, const char *name)
{
	if (access(path, R_OK))
		die("%s: %s", shown(path), errno == ENOENT ? "no such file" : "permission denied");
	unlink(work_path(name));
	if (symlink(absolute(path), work_path(name)))
		die("cannot write to the temporary folder: %s", strerror(errno));
	return name;
}

/* An interrupted export removes its unfinished file, if it is given a moment. */
static void end_crash(pid_t pid)
{
	if (!access(work_path("output"), F_OK) && !kill(pid, SIGINT))
		for (int i = 0; i < 10 * SECONDS_TO_END && access(work_path("status"), F_OK); i++)
			usleep(100 * 1000);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	exit(EXIT_ERROR);
}

/* Returns its exit status as a shell would. All that it prints is in the file "log". */
static int spawn(const struct lines *arguments)
{
	const char **argv = scope_array(&program_scope, arguments->count + 2, const char *);
	const char *folder = work_path(".");
	int status = 0;

	argv[0] = crash_program();
	memcpy(argv + 1, arguments->items, arguments->count * sizeof(*argv));

	pid_t pid = argv[0] ? fork() : -1;

	if (!pid) {
		signal(SIGPIPE, SIG_DFL);
		setenv("TMPDIR", ".", 1);
		setenv("NETDEV_TIMES_STATUS", "status", 1);
		if (!chdir(folder) && freopen("/dev/null", "r", stdin) &&
		    freopen("log", "w", stdout) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
			execv(argv[0], (char **)argv);
		_exit(127);
	}
	if (pid < 0)
		return 127;
	while (interrupted() || waitpid(pid, &status, 0) < 0)
		if (interrupted() || errno != EINTR)
			end_crash(pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *read_work_file(const char *name)
{
	const char *text = read_whole_file(work_path(name));

	return text ? text : "";
}

static const char *ask_crash(const char *option, const char *file)
{
	const char *words[] = { option, file };

	spawn(&(struct lines){ words, file ? 2 : 1, 2 });
	return read_work_file("log");
}

static const char *release_of(const char *name)
{
	const char *text = ask_crash("--osrelease", name);
	size_t length = strspn(text, RELEASE_CHARACTERS);

	return *text >= '0' && *text <= '9' && text[length] == '\n'
		       ? text_of("%.*s", (int)length, text)
		       : NULL;
}

bool crash_knows(const char *path)
{
	return release_of(link_as(path, "vmcore"));
}

static void link_dumps(struct session *session)
{
	vec_each(file, &session->job->inputs.evidence) {
		const char *name =
			session->dumps.count ? text_of("part%zu", session->dumps.count) : "vmcore";
		const char *at = strrchr(file->path, '@'), *dot = strrchr(file->path, '.');
		const char *memory =
			dot ? text_of("%.*s.vmem", (int)(dot - file->path), file->path) : "";

		if (file->kind == FILE_LIVE)
			return;
		if (file->kind == FILE_VMWARE && !access(memory, F_OK))
			link_as(memory, "vmcore.vmem");
		*vec_push(&program_scope, &session->dumps) =
			file->kind == FILE_RAW_MEMORY && at
				? text_of("%s%s",
					  link_as(text_of("%.*s", (int)(at - file->path),
							  file->path),
						  name),
					  at)
				: link_as(file->path,
					  file->kind == FILE_VMWARE ? "vmcore.vmss" : name);
	}
}

static const char *find_extension(void)
{
	extern const char extension_path[];
	const char *named = getenv("NETDEV_TIMES_SO");
	char *program = realpath("/proc/self/exe", NULL);
	const char *path = *extension_path == '/' || !program
				   ? extension_path
				   : text_of("%s/%s", dirname(program), extension_path);

	free(program);
	return named && *named ? named : path;
}

static void add_option(struct session *session, const char *option)
{
	*vec_push(&program_scope, &session->options) = option;
}

static void link_kernel(struct session *session)
{
	const struct job *job = session->job;
	const char *vmlinux = session->files.vmlinux;
	const char *modules =
		job->module_folder ? job->module_folder : session->files.module_folder;
	bool is_packed = ends_with(vmlinux, ".gz") || ends_with(vmlinux, ".bz2") ||
			 ends_with(vmlinux, ".xz");

	add_option(session, "-s");
	add_option(session, "--no_crashrc");
	add_option(session, "--no_scroll");
	vec_each(option, &job->crash_options)
		add_option(session, *option);
	if (modules) {
		add_option(session, "--mod");
		add_option(session, link_as(modules, "mod"));
		/* --mod itself counts only for crash's own mod command. */
		setenv("CRASH_MODULE_PATH", "mod/", 1);
	}
	if (job->source_folder) {
		add_option(session, "--src");
		add_option(session, link_as(job->source_folder, "src"));
	}
	/* crash knows a compressed kernel by its ending. */
	add_option(session,
		   link_as(vmlinux, text_of("vmlinux%s", is_packed ? strrchr(vmlinux, '.') : "")));
	if (session->files.separate)
		add_option(session, link_as(session->files.separate,
					    strrchr(session->files.separate, '/') + 1));
	session->extension = find_extension();
	if (access(session->extension, F_OK))
		die("%s is missing; build it with make, or set NETDEV_TIMES_SO",
		    shown(session->extension));
	link_as(session->extension, "netdev_times.so");
}

static void write_commands(const struct job *job)
{
	FILE *words = fopen(work_path("words"), "we"),
	     *commands = fopen(work_path("commands"), "we");

	if (!words || !commands)
		die("cannot write to the temporary folder: %s", strerror(errno));
	fprintf(words, "%s%c", absolute("."), '\0');
	vec_each(word, &job->words)
		fprintf(words, "%s%c", *word, '\0');
	fputs("extend ./netdev_times.so\nnetdev_times_batch words > output\nquit\n", commands);
	if (fclose(words) || fclose(commands))
		die("cannot write to the temporary folder: %s", strerror(errno));
}

static void run_session(struct session *session, const char *option, const char *value)
{
	struct lines arguments = { 0 };

	*vec_push(&program_scope, &arguments) = option;
	*vec_push(&program_scope, &arguments) = value;
	vec_each(word, &session->options)
		*vec_push(&program_scope, &arguments) = *word;
	vec_each(word, &session->dumps)
		*vec_push(&program_scope, &arguments) = *word;
	session->exit_status = spawn(&arguments);
}

/* Returns whether there were any. */
static bool show_last_lines(size_t most)
{
	struct lines lines = { 0 };

	for (char *rest = (char *)text_of("%s", read_work_file("log")), *line;
	     (line = strsep(&rest, "\n"));)
		if (line[strspn(line, " \t\r")])
			*vec_push(&program_scope, &lines) = line;
	for (size_t i = lines.count - min_u64(most, lines.count); i < lines.count; i++)
		fprintf(stderr, "  %s\n", shown(lines.items[i]));
	return lines.count;
}

static bool is_other_release(const struct session *session)
{
	static const char banner[] = "Linux version ";
	FILE *file = session->release ? fopen(session->files.vmlinux, "re") : NULL;
	char *text = NULL, *at = NULL;
	size_t size = 0;

	while (file && !at && getdelim(&text, &size, '\0', file) > 0)
		if ((at = strstr(text, banner)) && !strchr("123456789", *(at += strlen(banner))))
			at = NULL;

	bool differs = at && *at && !starts_with(at, text_of("%s ", session->release));

	free(text);
	if (file)
		fclose(file);
	return differs;
}

static const char *explain_failure(struct session *session, bool *names_lack)
{
	const struct inputs *inputs = &session->job->inputs;
	const char *log = read_work_file("log"), *vmlinux = shown(session->files.vmlinux);
	const char *release = session->release ? text_of(", %s", session->release) : "";
	bool said_something = show_last_lines(LOG_LINES_SHOWN);

	if (!access(work_path("output"), F_OK))
		return strstr(log, "command not found")
			       ? text_of("crash opened the dump but could not load %s; rebuild it "
					 "for this crash",
					 shown(session->extension))
			       : text_of("crash ended, with status %d, during the command",
					 session->exit_status);
	if (is_other_release(session) || (strstr(log, "do not match") && !inputs->lack))
		return text_of("%s is not the kernel of %s%s%s", vmlinux, inputs->name,
			       session->release ? ", which ran " : "",
			       session->release ? session->release : "");
	if (strstr(log, "no debugging data"))
		return text_of(
			"%s has no debug information; use the one from the kernel's debug package",
			vmlinux);
	*names_lack = inputs->lack;
	if (inputs->lack || strstr(log, "truncated or incomplete"))
		return text_of("crash could not open %s, as %s. --zero_excluded before the files "
			       "may let it",
			       inputs->name, inputs->lack ? inputs->lack : "it is incomplete");
	if (inputs->evidence.items->kind == FILE_VMWARE && access(work_path("vmcore.vmem"), F_OK))
		return text_of("%s has no .vmem of the same name beside it, which holds the memory",
			       inputs->name);
	/* crash keeps quiet about its earliest failures unless it is debugging. */
	if (!said_something) {
		run_session(session, "-d", "1");
		show_last_lines(1);
		log = read_work_file("log");
	}

	char version[32] = "";

	sscanf(ask_crash("--version", NULL), "%*s %31s", version);
	if (strstr(log, "read error"))
		return text_of(
			"crash %s cannot read kernel memory in %s. The dump is damaged, or this "
			"crash is too old for its kernel%s",
			version, inputs->name, release);
	if (strstr(log, "invalid structure") || strstr(log, "cannot resolve") ||
	    strstr(log, "seek error") || strstr(log, "no zstd compression"))
		return text_of(
			"crash %s is probably too old for this dump%s. Install a newer one, or "
			"name "
			"it in NETDEV_TIMES_CRASH. If that fails too, the dump is damaged or the "
			"vmlinux is from another build",
			version, release);
	return text_of("crash %s could not open %s with %s", version, inputs->name, vmlinux);
}

static enum exit_status print_outcome(const char *outcome)
{
	struct output *output = output_open();
	enum status status = STATUS_OK;
	FILE *file = fopen(work_path("output"), "re");
	static char piece[OUT_BUFFER_SIZE];

	while (status < STATUS_ERROR && !same_text(outcome, text_of("%s\n", status_name(status))))
		status++;
	for (size_t size; file && (size = fread(piece, 1, sizeof(piece), file));)
		output_write(output, piece, size);
	if (file)
		fclose(file);
	if (status == STATUS_ERROR)
		print_error_lines(read_work_file("log"));
	return output_close(output, status);
}

struct crash_failure run_in_crash(const struct job *job, const char *why_needed,
				  enum exit_status *status)
{
	struct session session = { .job = job };
	const char *lead =
		why_needed ? text_of("%s needs crash, as %s; but ", job->inputs.name, why_needed)
			   : "";

	if (!crash_program())
		return (struct crash_failure){
			text_of("%s%s was not found; install the package crash", lead,
				shown(crash_name())),
			.names_lack = false
		};
	link_dumps(&session);
	session.release = session.dumps.count
				  ? release_of(*session.dumps.items)
				  : strtok(read_whole_file("/proc/sys/kernel/osrelease"), "\n");
	session.files = debug_files_find(&job->inputs, session.release);
	if (!session.files.vmlinux)
		return (struct crash_failure){
			text_of("%s%s", *lead ? lead : text_of("%s: ", job->inputs.name),
				debug_files_advice(&session.files, session.release)),
			.names_lack = false
		};
	link_kernel(&session);
	write_commands(job);
	if (job->inputs.lack)
		setenv(LACK_VARIABLE, job->inputs.lack, 1);
	run_session(&session, "-i", "commands");

	const char *outcome = read_work_file("status");
	struct crash_failure failure = { 0 };

	if (*outcome)
		*status = print_outcome(outcome);
	else
		failure.text = explain_failure(&session, &failure.names_lack);
	return failure;
}
