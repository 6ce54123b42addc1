// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/modes.h"

#define MAX_NAME_TRIES 100

static void fail(struct outfile *file, int error)
{
	if (!file->error)
		file->error = scope_printf(file->out->scope, "%s", strerror(error));
	file->out->failed = true;
}

static void discard(void *handle)
{
	struct outfile *file = handle;

	if (file->fd >= 0)
		close(file->fd);
	if (file->temporary_path)
		unlink(file->temporary_path);
}

static void write_at(struct outfile *file, uint64_t offset, const char *bytes, size_t size)
{
	/* Writing past `ulimit -f` raises a signal that would kill crash. */
	if (offset + size > file->size_limit)
		fail(file, EFBIG);
	while (size && !file->error) {
		ssize_t written = pwrite(file->fd, bytes, size, (off_t)offset);

		if (written > 0) {
			bytes += written;
			offset += (uint64_t)written;
			size -= (size_t)written;
		} else if (!written || errno != EINTR) {
			fail(file, written ? errno : ENOSPC);
		}
	}
}

static bool append(void *context, const char *bytes, size_t size)
{
	struct outfile *file = context;

	write_at(file, file->flushed, bytes, size);
	file->flushed += size;
	return !file->error && !target_cancelled(file->target);
}

/* No shell has seen the name. A link is followed, so that it stays a link. */
const char *outfile_real_name(struct scope *scope, const char *folder, const char *path)
{
	const char *home = getenv("HOME");

	if (home && starts_with(path, "~/"))
		path = scope_printf(scope, "%s%s", home, path + 1);
	if (folder && *path != '/')
		path = scope_printf(scope, "%s/%s", folder, path);

	char *resolved = realpath(path, NULL);

	if (!resolved)
		return path;
	scope_defer(scope, free, resolved);
	return resolved;
}

static int make_one_folder(const struct request *request, const char *path)
{
	struct stat status;

	if (mkdir(path, S_IRWXU) != 0) {
		int error = errno;

		return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? 0 : error;
	}
	/* It keeps the set-group-ID bit that it may have inherited. */
	if (stat(path, &status) == 0)
		(void)chmod(path,
			    (status.st_mode & S_ISGID) |
				    under_umask(widest_mode(request->scope, request->dump_path,
							    status.st_gid)));
	return 0;
}

const char *outfile_make_folder(const struct request *request, const char *path)
{
	const char *real = outfile_real_name(request->scope, request->folder, path);
	int error = 0;

	for (const char *end = real; *end && !error;) {
		end += 1 + strcspn(end + 1, "/");
		error = make_one_folder(
			request, scope_printf(request->scope, "%.*s", (int)(end - real), real));
	}
	return error ? strerror(error) : NULL;
}

static void create_temporary(struct scope *scope, struct outfile *file)
{
	const char *slash = strrchr(file->final_path, '/');
	int folder_length = slash ? (int)(slash - file->final_path) + 1 : 0;

	for (int attempt = 0; attempt < MAX_NAME_TRIES; attempt++) {
		const char *path = scope_printf(scope, "%.*s.netdev_times.%d.%d", folder_length,
						file->final_path, (int)getpid(), attempt);

		file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (file->fd >= 0) {
			file->temporary_path = path;
			return;
		}
		if (errno != EEXIST)
			break;
	}
	fail(file, errno);
}

/* Only the file itself tells which group it got. Some file systems have no modes. */
static void set_mode(const struct request *request, const struct outfile *file, mode_t wanted)
{
	struct stat status;

	if (fstat(file->fd, &status) == 0)
		(void)fchmod(file->fd, wanted & widest_mode(request->scope, request->dump_path,
							    status.st_gid));
}

struct outfile *outfile_open(const struct request *request, const char *path)
{
	struct scope *scope = request->scope;
	struct outfile *file = scope_new(scope, struct outfile);
	struct rlimit limit;
	struct stat old;

	file->out = out_open(scope, append, file);
	file->path = path;
	file->target = request->target;
	file->final_path = outfile_real_name(scope, request->folder, path);
	file->fd = -1;
	file->size_limit = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
				   ? limit.rlim_cur
				   : UINT64_MAX;
	scope_defer(scope, discard, file);

	bool exists = stat(file->final_path, &old) == 0;

	if (exists && !S_ISREG(old.st_mode))
		file->error = "it exists, and is not a regular file";
	else if (exists ? access(file->final_path, W_OK) != 0 : errno != ENOENT)
		fail(file, errno);
	else
		create_temporary(scope, file);
	/* A file that was kept private stays so. */
	if (!file->error)
		set_mode(request, file, exists ? old.st_mode : under_umask(DEFFILEMODE));
	return file;
}

void outfile_patch(struct outfile *file, uint64_t offset, const void *bytes, size_t size)
{
	out_flush(file->out);
	write_at(file, offset, bytes, size);
}

void outfile_sync(struct outfile *file)
{
	out_flush(file->out);
	if (!file->error && fsync(file->fd) != 0 && errno != EINVAL)
		fail(file, errno);
	if (file->fd >= 0 && close(file->fd) != 0)
		fail(file, errno);
	file->fd = -1;
}

void outfile_commit(struct outfile *file)
{
	if (file->error)
		return;
	if (rename(file->temporary_path, file->final_path) == 0)
		file->temporary_path = NULL;
	else
		fail(file, errno);
}
