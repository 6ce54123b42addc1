// SPDX-License-Identifier: GPL-2.0-or-later
/* What a file is, by its contents. */
#pragma once

#include "util/base.h"

/* How much of a file's start tells its kind. */
#define HEAD_SIZE 4096
#define SAVED_TRACE_MAGIC "# netdev-times-record save"

/* Of the evidence in one folder, an earlier kind is preferred. */
enum file_kind {
	FILE_CORE, /* ELF or compressed kdump */
	FILE_FLATTENED,
	FILE_VMWARE,
	FILE_PACKED,
	FILE_TRACE_DAT,
	FILE_SAVED_TRACE,
	FILE_LOG,
	/* No file of a folder is taken for one of these three. */
	FILE_RAW_MEMORY,
	FILE_LIVE,
	FILE_FOLDER,

	FILE_VMLINUX,
	FILE_SYSTEM_MAP,
	FILE_OTHER,
	FILE_MISSING
};

struct file {
	const char *path;
	enum file_kind kind;
	/* Of FILE_OTHER, such as "a packet capture", or NULL. Of FILE_MISSING, the reason. */
	const char *what;
};

struct file file_examine(const char *path);
/* `head` has `size` bytes of the start of an archive's member, and zeros up to HEAD_SIZE + 1. */
struct file file_examine_head(const char *path, const char *head, size_t size);

static inline bool is_evidence(enum file_kind kind)
{
	return kind <= FILE_FOLDER;
}

struct archive;

/* Opened for any compression, as a tar or zip archive or as one plain file. Free it after use. */
struct archive *archive_of(const char *path);

bool ends_with(const char *text, const char *ending);
