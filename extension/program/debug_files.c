// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/debug_files.h"

#include <fnmatch.h>
#include <fts.h>
#include <libgen.h>

#include "program/process.h"

static const char *debug_root(void)
{
	const char *root = getenv("NETDEV_TIMES_DEBUG_ROOT");

	return root ? root : "";
}

/* `places` are paths with spaces between them, and a star for the release. */
static const char *first_of(const char *root, const char *places, const char *release,
			    enum file_kind kind)
{
	for (size_t length; (length = strcspn(places, " "));
	     places += length + (places[length] == ' ')) {
		int star = (int)strcspn(places, "*");
		const char *path = text_of("%s%.*s%s%.*s", root, star, places, release,
					   (int)length - star - 1, places + star + 1);

		if (file_examine(path).kind == kind)
			return path;
	}
	return NULL;
}

static void find_under(struct debug_files *files, const char *root, const char *release)
{
	if (!files->system_map)
		files->system_map = first_of(root,
					     "/usr/lib/debug/boot/System.map-* /boot/System.map-* "
					     "/usr/lib/modules/*/System.map",
					     release, FILE_SYSTEM_MAP);
	if (files->vmlinux || files->separate)
		return;
	files->vmlinux =
		first_of(root,
			 "/usr/lib/debug/lib/modules/*/vmlinux /usr/lib/debug/boot/vmlinux-* "
			 "/usr/lib/debug/usr/lib/modules/*/vmlinux",
			 release, FILE_VMLINUX);
	if (!files->vmlinux)
		files->separate = first_of(root,
					   "/usr/lib/debug/boot/vmlinux-*.debug "
					   "/usr/lib/debug/usr/lib/modules/*/vmlinux.debug",
					   release, FILE_VMLINUX);
	if (files->separate)
		files->vmlinux =
			first_of(root,
				 "/boot/vmlinux-* /boot/vmlinux-*.gz /boot/vmlinux-*.xz "
				 "/usr/lib/modules/*/vmlinux /usr/lib/modules/*/vmlinux.gz "
				 "/usr/lib/modules/*/vmlinux.xz",
				 release, FILE_VMLINUX);
}

struct debug_files debug_files_find(const struct inputs *inputs, const char *release)
{
	struct debug_files files = { .vmlinux = inputs->vmlinux, .system_map = inputs->system_map };

	if (release) {
		find_under(&files, debug_root(), release);
		find_under(&files, "", release);
	}
	if (!files.vmlinux && !files.separate)
		files.vmlinux = inputs->found_vmlinux;
	if (!files.system_map)
		files.system_map = inputs->found_system_map;

	/* crash would look for the modules only where this machine's packages install them. */
	char *kernel = files.vmlinux && release
			       ? realpath(files.separate ? files.separate : files.vmlinux, NULL)
			       : NULL;

	if (kernel)
		files.module_folder =
			first_of(dirname(kernel), "/../* /../lib/modules/*", release, FILE_FOLDER);
	if (kernel && !files.module_folder)
		files.module_folder = first_of(debug_root(), "/usr/lib/debug/lib/modules/*",
					       release, FILE_FOLDER);
	free(kernel);
	return files;
}

static bool is_like(const char *release, const char *pattern)
{
	return fnmatch(pattern, release, FNM_EXTMATCH) == 0;
}

static const char *debug_package(const char *release)
{
	const char *plus = strrchr(release, '+'), *dash = strrchr(release, '-');

	if (is_like(release, "*uek*"))
		return text_of("kernel-uek-debuginfo-%s", release);
	if (plus && is_like(release, "*.@(el|fc)[0-9]*+*"))
		return text_of("kernel-%s-debuginfo-%.*s", plus + 1, (int)(plus - release),
			       release);
	if (is_like(release, "*.rt*.el[0-9]*"))
		return text_of("kernel-rt-debuginfo-%s", release);
	if (is_like(release, "*.@(el|fc|amzn)[0-9]*"))
		return text_of("kernel-debuginfo-%s", release);
	if (dash && is_like(release, "*-@(default|64kb|kvmsmall)"))
		return text_of("kernel-%s-debuginfo for %.*s", dash + 1, (int)(dash - release),
			       release);
	if (is_like(release, "*-@(amd64|arm64*|powerpc64le*|s390x)"))
		return text_of("linux-image-%s-dbg", release);
	if (is_like(release, "*-@(generic*|lowlatency*|aws|azure|gcp|gke|oracle|kvm|oem)"))
		return text_of("linux-image-%s-dbgsym", release);
	return "its debug package";
}

const char *debug_files_advice(const struct debug_files *files, const char *release)
{
	const char *dash = release ? strrchr(release, '-') : NULL;

	if (!release)
		return "it does not say which kernel made it; name the vmlinux before it";
	if (files->separate && dash)
		return text_of("%s needs its kernel too: install kernel-%s for %.*s",
			       shown(files->separate), dash + 1, (int)(dash - release), release);
	return text_of("no vmlinux for %s is installed. Install %s, or name the vmlinux before the "
		       "vmcore",
		       release, debug_package(release));
}

bool folder_has_module(const char *folder, const struct lines *modules)
{
	FTS *tree = fts_open((char *[]){ (char *)folder, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	bool found = false;

	for (const FTSENT *entry; tree && !found && (entry = fts_read(tree));) {
		const char *ending = strstr(entry->fts_name, ".ko");
		char *name =
			ending ? text_of("%.*s", (int)(ending - entry->fts_name), entry->fts_name)
			       : NULL;

		for (char *dash; name && (dash = strchr(name, '-'));)
			*dash = '_';
		found = name && lines_contain(modules, name);
	}
	if (tree)
		fts_close(tree);
	return found;
}
