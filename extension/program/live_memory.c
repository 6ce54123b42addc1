// SPDX-License-Identifier: GPL-2.0-or-later
/* Each value is read when it is needed. libkdumpfile would keep pages, and so mix old and new. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "program/memory.h"
#include "program/process.h"

struct kcore {
	int fd;
	VEC(GElf_Phdr) segments;
};

static bool read_segment(const struct kcore *kcore, bool is_physical, uint64_t address, void *bytes,
			 size_t size)
{
	vec_each(segment, &kcore->segments) {
		uint64_t start = is_physical ? segment->p_paddr : segment->p_vaddr;

		if (start != UINT64_MAX && address >= start && size <= segment->p_filesz &&
		    address - start <= segment->p_filesz - size)
			return pread(kcore->fd, bytes, size,
				     (off_t)(segment->p_offset + address - start)) == (ssize_t)size;
	}
	return false;
}

static bool read_virtual(void *context, uint64_t address, void *bytes, size_t size)
{
	return read_segment(context, false, address, bytes, size);
}

static bool read_physical(void *context, uint64_t address, void *bytes, size_t size)
{
	return read_segment(context, true, address, bytes, size);
}

void live_memory_open(struct memory *memory)
{
	struct kcore *kcore = scope_new(&program_scope, struct kcore);
	GElf_Phdr segment;

	kcore->fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC);
	if (kcore->fd < 0)
		die("cannot read /proc/kcore: %s",
		    errno == ENOENT ? "this kernel has none"
		    : geteuid()
			    ? "only root may"
			    : "the kernel refuses, as it does under lockdown and in a container");
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(kcore->fd, ELF_C_READ, NULL);

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			*vec_push(&program_scope, &kcore->segments) = segment;
	elf_end(elf);
	if (!kcore->segments.count)
		die("/proc/kcore is empty, as it is in a container; run this on the host");
	*memory = (struct memory){ read_virtual,
				   read_physical,
				   kcore,
				   sizeof(long),
				   (size_t)sysconf(_SC_PAGESIZE),
				   HOST_IS_BIG_ENDIAN,
				   .live = true };
}
