// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>

#include "program/core_header.h"
#include "program/process.h"
#include "program/unpack.h"

#define MAX_DEPTH 8
#define MAX_NESTED_ARCHIVES 3
#define MAX_FILES_IN_FOLDER 10000

static struct files files_in(const char *folder)
{
	struct files files = { 0 };
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		const char *path = text_of("%s%s%s", folder, ends_with(folder, "/") ? "" : "/",
					   entries[i]->d_name);

		if (*entries[i]->d_name != '.' && i < MAX_FILES_IN_FOLDER && !interrupted())
			*vec_push(&program_scope, &files) = file_examine(path);
		free(entries[i]);
	}
	free(entries);
	return files;
}

static const char *folder_of(const char *path)
{
	return dirname(text_of("%s", path));
}

static bool are_of_one_dump(const struct core_header *a, const struct core_header *b)
{
	return a->is_part && b->is_part && !memcmp(a->identity, b->identity, sizeof(a->identity));
}

static bool is_later_part(const struct files *found, const struct file *file)
{
	struct core_header header = core_header_read(file->path);

	for (size_t i = found->count; header.is_part && i--;) {
		struct core_header other = core_header_read(found->items[i].path);

		if (are_of_one_dump(&header, &other))
			return true;
	}
	return false;
}

static bool is_dump(enum file_kind kind)
{
	return kind <= FILE_PACKED;
}

/* A link to a folder is not followed, because it may lead round in a circle. */
static bool is_link(const char *path)
{
	struct stat status;

	return lstat(path, &status) || S_ISLNK(status.st_mode);
}

struct files evidence_under(const char *folder)
{
	struct files found = { 0 };
	struct place {
		const char *path;
		unsigned depth;
	};
	VEC(struct place) places = { 0 };

	*vec_push(&program_scope, &places) = (struct place){ folder, 0 };
	for (size_t next = 0; next < places.count; next++) {
		struct place place = places.items[next];
		struct files files = files_in(place.path), here = { 0 };
		enum file_kind best = FILE_LOG;

		vec_each(file, &files)
			best = file->kind < best ? file->kind : best;
		vec_each(file, &files) {
			if (file->kind == FILE_FOLDER && place.depth < MAX_DEPTH &&
			    !is_link(file->path))
				*vec_push(&program_scope, &places) =
					(struct place){ file->path, place.depth + 1 };
			if ((is_dump(file->kind) || file->kind == best) &&
			    !(file->kind == FILE_CORE && is_later_part(&here, file)))
				*vec_push(&program_scope, &here) = *file;
		}
		vec_each(file, &here)
			*vec_push(&program_scope, &found) = *file;
	}
	return found;
}

static struct file only_evidence(const struct inputs *inputs, const char *folder)
{
	struct files found = evidence_under(folder);
	const struct file *best = NULL;
	size_t equals = 0;

	vec_each(file, &found) {
		if (!best || (file->kind < best->kind && best->kind >= FILE_PACKED)) {
			best = file;
			equals = 0;
		}
		equals += file->kind == best->kind || file->kind < FILE_PACKED;
	}
	if (!best)
		die("%s is a folder or an archive with no dump, trace or kernel log in it",
		    inputs->name);
	if (equals > 1)
		die("%s holds %zu %s; name one, or give the folder to `netdev-times triage`",
		    inputs->name, equals, is_dump(best->kind) ? "dumps" : "traces or logs");
	return *best;
}

/* A log belongs to a dump only if the folder has one of each. */
static void take_companions(struct inputs *inputs, const char *path)
{
	struct files files = files_in(folder_of(path)), dumps = { 0 };
	const char *log = NULL;
	size_t logs = 0;

	vec_each(file, &files) {
		if (file->kind == FILE_VMLINUX)
			inputs->found_vmlinux = file->path;
		if (file->kind == FILE_SYSTEM_MAP)
			inputs->found_system_map = file->path;
		if (file->kind == FILE_LOG && !logs++)
			log = file->path;
		if (is_dump(file->kind) &&
		    !(file->kind == FILE_CORE && is_later_part(&dumps, file)))
			*vec_push(&program_scope, &dumps) = *file;
	}
	if (!inputs->log && logs == 1 && dumps.count == 1)
		inputs->log = log;
}

static void gather_parts(struct inputs *inputs, const struct core_header *first)
{
	struct files candidates = inputs->evidence;
	struct files beside = files_in(folder_of(candidates.items->path));
	size_t named = candidates.count;
	struct map starts = { 0 };
	uint64_t covered = 0;

	vec_each(file, &beside)
		*vec_push(&program_scope, &candidates) = *file;
	inputs->evidence = (struct files){ 0 };
	vec_each(file, &candidates) {
		struct core_header header = file->kind == FILE_CORE ? core_header_read(file->path)
								    : (struct core_header){ 0 };

		if (!are_of_one_dump(first, &header) && file < candidates.items + named)
			die("%s is no part of the same dump as %s", shown(file->path),
			    inputs->name);
		if (!are_of_one_dump(first, &header) ||
		    !map_mark(&program_scope, &starts,
			      header.first_page << 1 | (header.end_page > header.first_page)))
			continue;
		*vec_push(&program_scope, &inputs->evidence) = *file;
		covered += header.end_page - header.first_page;
		if (header.cut)
			inputs->lack = text_of("a part of the dump is cut short: %s", header.cut);
	}
	if (covered < first->pages)
		die("%s is a part of a split dump, and the parts that are here cover only %" PRIu64
		    "%% of the memory; put all of them into one folder",
		    inputs->name, 100 * covered / first->pages);
}

/* VMware keeps the registers in one file and the memory in another. */
static void find_vmware_state(struct inputs *inputs, struct file *memory)
{
	static const char *const endings[] = { "vmss", "vmsn" };

	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		struct file state =
			file_examine(text_of("%.*s%s", (int)(strlen(memory->path) - strlen("vmem")),
					     memory->path, endings[i]));

		if (state.kind == FILE_VMWARE) {
			*memory = state;
			return;
		}
	}
	die("%s is a guest's raw memory. Put its .vmss or .vmsn beside it, or add its address, "
	    "as in NAME.vmem@0x0",
	    inputs->name);
}

void refuse_file(struct file file)
{
	if (file.kind == FILE_MISSING)
		die("%s: %s", shown(file.path), file.what);
	die("%s is neither a vmlinux nor a dump%s%s", shown(file.path),
	    file.what ? ": it is " : " that crash knows", file.what ? file.what : "");
}

void inputs_resolve(struct inputs *inputs)
{
	struct file *file = inputs->evidence.items;

	inputs->named_path = file->path;
	inputs->name = shown(file->path);
	if (file->kind == FILE_MISSING || (file->kind == FILE_OTHER && file->what))
		refuse_file(*file);
	for (unsigned archives = 0; file->kind == FILE_FOLDER || file->kind == FILE_PACKED;) {
		if (file->kind == FILE_PACKED && archives++ == MAX_NESTED_ARCHIVES)
			die("%s is packed more than %d times; unpack it first", inputs->name,
			    MAX_NESTED_ARCHIVES);
		*file = only_evidence(inputs, file->kind == FILE_PACKED
						      ? unpack_archive(file->path, inputs->name)
						      : file->path);
		take_companions(inputs, file->path);
	}

	const char *arrived = file->path;

	if (file->kind == FILE_RAW_MEMORY && ends_with(file->path, ".vmem"))
		find_vmware_state(inputs, file);
	if (file->kind == FILE_FLATTENED)
		*file = (struct file){ unpack_flattened(file->path, inputs->name), FILE_CORE,
				       NULL };
	if (file->kind != FILE_CORE)
		return;

	struct core_header header = core_header_read(file->path);

	if (header.is_part)
		gather_parts(inputs, &header);
	else if (inputs->evidence.count > 1)
		die("more than one dump is named; use `netdev-times triage` or `compare` for that");
	else if (header.cut)
		inputs->lack = text_of("the dump is cut short: %s", header.cut);
	if (inputs->lack)
		take_companions(inputs, arrived);
}
