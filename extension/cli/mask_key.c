// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/mask_key.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/outfile.h"

#define KEY_LABEL "netdev_times mask key "
#define KEY_DIGITS ((size_t)2 * SIPHASH_KEY_SIZE)
#define MAX_LINE 4096

static void close_file(void *file)
{
	fclose(file);
}

static const char *read_key(struct mask *mask, struct mask_key *key, FILE *file)
{
	char line[MAX_LINE];
	const char *digits = line + strlen(KEY_LABEL);

	scope_defer(mask->scope, close_file, file);
	if (!fgets(line, sizeof(line), file) || !starts_with(line, KEY_LABEL) ||
	    strspn(digits, "0123456789abcdef") != KEY_DIGITS)
		return "it is not a key that `mask` made";
	for (size_t i = 0; i < SIPHASH_KEY_SIZE; i++, digits += 2)
		mask->key[i] =
			(uint8_t)strtoul((const char[]){ digits[0], digits[1], '\0' }, NULL, 16);
	while (fgets(line, sizeof(line), file))
		intern(mask->scope, &key->listed, line, strcspn(line, "\r\n"));
	return NULL;
}

static const char *append(const char *path, int flags, const char *text)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
	size_t size = strlen(text);
	struct rlimit limit;
	struct stat status;

	if (fd < 0)
		return strerror(errno);

	/* Writing past `ulimit -f` raises a signal that would kill crash. */
	int error = fstat(fd, &status) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
				    (uint64_t)status.st_size + size > limit.rlim_cur
			    ? EFBIG
			    : 0;

	errno = ENOSPC;
	if (!error && write(fd, text, size) != (ssize_t)size)
		error = errno;
	if (close(fd) != 0 && !error)
		error = errno;
	if (error && (flags & O_CREAT))
		unlink(path);
	return error ? strerror(error) : NULL;
}

static const char *make_key(struct mask *mask, struct mask_key *key)
{
	int fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
	bool is_random = fd >= 0 && read(fd, mask->key, sizeof(mask->key)) == sizeof(mask->key);
	const char *line = KEY_LABEL;

	if (fd >= 0)
		close(fd);
	if (!is_random)
		return "/dev/urandom cannot be read";
	if (!key->path)
		return NULL;
	for (size_t i = 0; i < SIPHASH_KEY_SIZE; i++)
		line = scope_printf(mask->scope, "%s%02x", line, mask->key[i]);
	key->is_new = true;
	return append(key->real_path, O_CREAT | O_EXCL, scope_printf(mask->scope, "%s\n", line));
}

/* Whether `folder` is among those above the file, by whatever links they are named. */
static bool lies_in(struct scope *scope, const char *path, const char *folder)
{
	const char *slash = strrchr(path, '/');
	const char *parent = outfile_real_name(
		scope, NULL, slash ? scope_printf(scope, "%.*s/", (int)(slash - path), path) : ".");

	return starts_with(scope_printf(scope, "%s/", parent), scope_printf(scope, "%s/", folder));
}

static const char *place_key(struct request *request, const struct options *options,
			     struct mask_key *key)
{
	struct scope *scope = request->scope;
	const char *out = request->settings.out_path;

	/* The folder is made first, so that it has a real name for the key to lie beside. */
	if (out && options_name(options, "case"))
		outfile_make_folder(request, out);
	out = out ? outfile_real_name(scope, request->folder, out) : NULL;
	key->path = options->key_path ? options->key_path
		    : out	      ? scope_printf(scope, "%s.key", out)
				      : NULL;
	if (!key->path)
		return NULL;
	key->real_path = outfile_real_name(scope, request->folder, key->path);
	return out && (lies_in(scope, key->real_path, out) || same_text(key->real_path, out))
		       ? "it would be sent with the ticket; keep it outside"
		       : NULL;
}

const char *mask_key_open(struct request *request, const struct options *options,
			  struct mask_key *key)
{
	struct mask *mask = scope_new(request->scope, struct mask);
	const char *problem = place_key(request, options, key);
	struct stat status;

	mask->scope = request->scope;
	if (!problem && key->path && stat(key->real_path, &status) == 0) {
		FILE *file = S_ISREG(status.st_mode) ? fopen(key->real_path, "re") : NULL;

		problem = file			    ? read_key(mask, key, file)
			  : S_ISREG(status.st_mode) ? strerror(errno)
						    : "it is not a regular file";
	} else if (!problem) {
		problem = make_key(mask, key);
	}
	if (problem)
		return scope_printf(request->scope, "cannot use the key %s: %s",
				    text_escape_typed(request->scope, key->path ? key->path : ""),
				    problem);
	request->target->mask = mask;
	request->settings.filter.comm = mask_program(mask, request->settings.filter.comm);
	mask_keep_version(mask, request->target->release);
	return NULL;
}

void mask_key_close(struct request *request, struct mask_key *key)
{
	const struct intern_table *pairs = &request->target->mask->pairs;
	struct out *added = out_open_memory(request->scope);

	if (!key->path)
		return;
	for (uint32_t id = 1; id <= pairs->by_id.count; id++) {
		const char *pair = intern_bytes(pairs, id);

		if (!intern_find(&key->listed, pair, strlen(pair)))
			out_printf(added, "%s\n", pair);
	}

	const char *problem =
		*out_memory_text(added) ? append(key->real_path, 0, out_memory_text(added)) : NULL;
	const char *path = text_escape_typed(request->scope, key->path);

	if (request->settings.json)
		return;
	if (key->is_new || request->settings.out_path)
		out_printf(request->out, "masked with the %skey %s: keep it, and do not send it\n",
			   key->is_new ? "new " : "", path);
	if (problem)
		out_printf(request->out, "warning: %s does not list the new stand-ins: %s\n", path,
			   problem);
}
