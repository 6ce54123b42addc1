// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "program/file_kind.h"
#include "program/process.h"

#define PIECE ((size_t)1 << 20)
#define MAX_MEMBERS 1000
#define MAX_NAME 200
#define BAR_WIDTH 30
/* The last thousandth of the disk is left to others. */
#define KEPT_FREE_SHARE 1000
#define FLATTENED_HEADER_SIZE 4096

struct unpacking {
	const char *name;
	uint64_t size;
	int shown_percent;
	char *piece;
};

static struct unpacking unpacking_begin(const char *path, const char *name)
{
	struct stat status = { 0 };

	stat(path, &status);
	return (struct unpacking){ name, max_u64((uint64_t)status.st_size, 1), -1,
				   scope_alloc(&program_scope, PIECE + 1, 1) };
}

static void erase_progress(const struct unpacking *unpacking)
{
	if (unpacking->shown_percent >= 0)
		fputs("\r\033[K", stderr);
}

static _Noreturn void give_up(const struct unpacking *unpacking, const char *why)
{
	erase_progress(unpacking);
	die("%s %s", unpacking->name, why);
}

static void show_progress(struct unpacking *unpacking, uint64_t done)
{
	int percent = (int)min_u64(100 * done / unpacking->size, 100);

	if (interrupted())
		give_up(unpacking, "was not unpacked: interrupted");
	if (percent == unpacking->shown_percent || !isatty(STDERR_FILENO))
		return;
	unpacking->shown_percent = percent;
	fprintf(stderr, "\runpacking [%-*.*s] %d%%", BAR_WIDTH, percent * BAR_WIDTH / 100,
		"##############################", percent);
}

static _Noreturn void does_not_fit(const struct unpacking *unpacking, int error)
{
	const char *folder = getenv("TMPDIR");

	give_up(unpacking, text_of("does not fit into %s: %s; set TMPDIR to a larger file system",
				   shown(folder && *folder ? folder : "/tmp"), strerror(error)));
}

static int create(const struct unpacking *unpacking, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd < 0)
		does_not_fit(unpacking, errno);
	return fd;
}

static void write_piece(const struct unpacking *unpacking, int fd, size_t size, uint64_t offset)
{
	struct statvfs disk;

	if (fstatvfs(fd, &disk) == 0 && disk.f_blocks &&
	    disk.f_bavail < size / disk.f_frsize + disk.f_blocks / KEPT_FREE_SHARE)
		does_not_fit(unpacking, ENOSPC);
	errno = ENOSPC;
	if (pwrite(fd, unpacking->piece, size, (off_t)offset) != (ssize_t)size)
		does_not_fit(unpacking, errno);
}

static _Noreturn void is_damaged(const struct unpacking *unpacking, struct archive *archive)
{
	const char *why = archive_error_string(archive);

	give_up(unpacking,
		text_of("is cut short or damaged: %s", shown(why ? why : "it ends early")));
}

static size_t read_piece(struct unpacking *unpacking, struct archive *archive, size_t size)
{
	la_ssize_t got = archive_read_data(archive, unpacking->piece, size);

	if (got < 0)
		is_damaged(unpacking, archive);
	show_progress(unpacking, (uint64_t)archive_filter_bytes(archive, -1));
	return (size_t)got;
}

/* Much of an ELF dump is zeros, which then take no room. */
static void copy_member(struct unpacking *unpacking, struct archive *archive, size_t size,
			const char *path)
{
	int fd = create(unpacking, path);
	uint64_t offset = 0;

	for (; size; offset += size, size = read_piece(unpacking, archive, PIECE))
		if (*unpacking->piece ||
		    memcmp(unpacking->piece, unpacking->piece + 1, size - 1) != 0)
			write_piece(unpacking, fd, size, offset);
	if (ftruncate(fd, (off_t)offset) || close(fd))
		does_not_fit(unpacking, errno);
}

/*
 * Each of the archive's folders becomes a number, and only a member's last name is kept. So no name
 * leads out of `root`, and no link is ever made.
 */
static const char *place_of(const char *root, struct intern_table *folders, const char *member)
{
	const char *name = basename(member);
	const char *folder = text_of(
		"%s/%u", root, intern(&program_scope, folders, member, (size_t)(name - member)));

	mkdir(folder, 0700);
	return text_of("%s/_%s", folder,
		       name + (strlen(name) > MAX_NAME ? strlen(name) - MAX_NAME : 0));
}

const char *unpack_archive(const char *path, const char *name)
{
	struct unpacking unpacking = unpacking_begin(path, name);
	struct archive *archive = archive_of(path);
	char *root = mkdtemp((char *)work_path("unpacked.XXXXXX"));
	struct intern_table folders = { 0 };
	struct archive_entry *entry;
	size_t members = 0;

	if (!root)
		does_not_fit(&unpacking, errno);
	for (int result; (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
		if (result < ARCHIVE_WARN || result == ARCHIVE_RETRY)
			is_damaged(&unpacking, archive);
		if (archive_entry_filetype(entry) != AE_IFREG)
			continue;
		memset(unpacking.piece, 0, HEAD_SIZE + 1);

		const char *member =
			archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
		size_t size = read_piece(&unpacking, archive, HEAD_SIZE);
		struct file file = file_examine_head(member, unpacking.piece, size);

		/* What is not known here may be a dump that only crash reads. */
		if (file.kind == FILE_OTHER && archive_format(archive) != ARCHIVE_FORMAT_RAW)
			continue;
		if (++members > MAX_MEMBERS)
			give_up(&unpacking, "holds too many files; unpack it, and name the dump");
		copy_member(&unpacking, archive, size, place_of(root, &folders, member));
	}
	erase_progress(&unpacking);
	archive_read_free(archive);
	return root;
}

/* After its header, each piece has its offset and its size before it. An offset of -1 ends it. */
const char *unpack_flattened(const char *path, const char *name)
{
	struct unpacking unpacking = unpacking_begin(path, name);
	const char *plain = work_path("rearranged");
	FILE *flattened = fopen(path, "re");
	int fd = create(&unpacking, plain);
	uint64_t header[2];

	if (!flattened || fseek(flattened, FLATTENED_HEADER_SIZE, SEEK_SET))
		give_up(&unpacking, text_of("cannot be read: %s", strerror(errno)));
	while (fread(header, sizeof(header), 1, flattened) == 1 && header[0] != UINT64_MAX) {
		uint64_t offset = be64toh(header[0]), left = be64toh(header[1]);

		if (offset > INT64_MAX / 2 || left > INT64_MAX / 2)
			give_up(&unpacking, "is damaged: a piece of it has no valid place");
		for (size_t size;
		     (size = fread(unpacking.piece, 1, min_u64(left, PIECE), flattened));
		     left -= size, offset += size)
			write_piece(&unpacking, fd, size, offset);
		show_progress(&unpacking, (uint64_t)ftell(flattened));
	}
	fclose(flattened);
	close(fd);
	erase_progress(&unpacking);
	return plain;
}
