// SPDX-License-Identifier: GPL-2.0-or-later
/* A file that appears whole or not at all: it is written under another name, then renamed. */
#pragma once

#include "report/request.h"

struct outfile {
	struct out *out;
	const char *path;
	/* Why the file cannot be written; NULL while all is well. */
	const char *error;

	struct target *target;
	const char *final_path, *temporary_path;
	int fd;
	uint64_t flushed, size_limit;
};

/* Where a typed name leads from `folder`, which is NULL for the working one. */
const char *outfile_real_name(struct scope *scope, const char *folder, const char *path);

/* Makes the folder and those above it. Returns why that failed, or NULL. */
const char *outfile_make_folder(const struct request *request, const char *path);

/* Unless outfile_commit() succeeds, the end of the scope removes what was written. */
struct outfile *outfile_open(const struct request *request, const char *path);

static inline uint64_t outfile_size(const struct outfile *file)
{
	return file->flushed + (uint64_t)(file->out->next - file->out->buffer);
}

/* Replaces bytes that were written before. */
void outfile_patch(struct outfile *file, uint64_t offset, const void *bytes, size_t size);

/* Gets the contents to the disk, where a lack of space may show only now. */
void outfile_sync(struct outfile *file);
void outfile_commit(struct outfile *file);
