// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/modes.h"

#include <stdlib.h>
#include <sys/stat.h>

/* `right` is S_IROTH or S_IXOTH. Of another group's members, nothing is known. */
static mode_t those_let_in(const char *path, mode_t right, gid_t group)
{
	struct stat status;

	if (stat(path, &status) != 0 || !(status.st_mode & right << 3))
		return 0;
	if (status.st_mode & right)
		return S_IRWXG | S_IRWXO;
	return status.st_gid == group ? S_IRWXG : 0;
}

mode_t widest_mode(struct scope *scope, const char *dump_path, gid_t group)
{
	char *path = dump_path ? realpath(dump_path, NULL) : NULL;

	if (!path)
		return S_IRWXU;
	scope_defer(scope, free, path);

	mode_t others = those_let_in(path, S_IROTH, group);

	/* A dump is often kept private by a folder above it. */
	for (char *slash; (slash = strrchr(path, '/')) && slash != path;) {
		*slash = '\0';
		others &= those_let_in(path, S_IXOTH, group);
	}
	return S_IRWXU | others;
}

mode_t under_umask(mode_t mode)
{
	mode_t mask = umask(0);

	umask(mask);
	return mode & ~mask;
}
