// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/core_header.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/process.h"

#define DUMP_DH_COMPRESSED_INCOMPLETE 8
#define DUMP_ELF_INCOMPLETE 1
#define WAS_NOT_FINISHED "makedumpfile could not finish it, probably for lack of room"

/* makedumpfile's headers on a 64-bit machine. They are a file format, and no kernel's types. */
struct disk_dump_header {
	char signature[8];
	uint32_t header_version;
	unsigned char utsname_and_time[412];
	uint32_t status, block_size, sub_hdr_size, bitmap_blocks;
};

struct kdump_sub_header {
	uint64_t phys_base;
	uint32_t dump_level, split;
	uint64_t older[8], start_pfn_64, end_pfn_64, max_mapnr_64;
};

struct page_desc {
	uint64_t offset;
	uint32_t size, flags;
	uint64_t page_flags;
};

#define VALUE(member) load_uint(&(member), sizeof(member), swap)

static const char *has_only(uint64_t size, uint64_t wanted)
{
	return size < wanted
		       ? text_of("it has %" PRIu64 " of at least %" PRIu64 " bytes", size, wanted)
		       : NULL;
}

static const char *how_elf_is_cut(int fd, uint64_t size)
{
	GElf_Ehdr file;
	GElf_Phdr segment;
	uint64_t end = sizeof(Elf64_Ehdr);

	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool has_header = gelf_getehdr(elf, &file);

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_filesz && segment.p_offset != UINT64_MAX)
			end = max_u64(end, segment.p_offset + segment.p_filesz);
	elf_end(elf);
	if (has_header && file.e_machine == EM_X86_64 && (file.e_flags & DUMP_ELF_INCOMPLETE))
		return WAS_NOT_FINISHED;
	return has_only(size, has_header ? max_u64(end, file.e_phoff + (uint64_t)file.e_phnum *
									       file.e_phentsize)
					 : end);
}

/* Each page that the second bitmap marks has a descriptor. */
static uint64_t count_pages(int fd, uint64_t bitmap, uint64_t first, uint64_t end)
{
	unsigned char piece[1 << 16];
	uint64_t count = 0;

	for (uint64_t page = first; page < end;) {
		uint64_t start = page / 8;
		ssize_t size = pread(fd, piece, sizeof(piece), (off_t)(bitmap + start));
		uint64_t stop = min_u64(end, 8 * (start + (uint64_t)size));

		if (size <= 0)
			break;
		while (page < stop) {
			const unsigned char *at = piece + (page / 8 - start);
			bool takes_word = page % 8 == 0 && stop - page >= 64;

			count += takes_word
					 ? (uint64_t)__builtin_popcountll(load_uint(at, 8, false))
					 : *at >> page % 8 & 1;
			page += takes_word ? 64 : 1;
		}
	}
	return count;
}

/* Pages are written in order, but all pages of zeros share the first. */
static uint64_t end_of_pages(int fd, uint64_t table, uint64_t count, bool swap)
{
	struct page_desc batch[1024];
	uint64_t table_end = table + count * sizeof(*batch);

	for (size_t size; count; count -= size) {
		size = min_u64(count, COUNT_OF(batch));
		if (pread(fd, batch, size * sizeof(*batch),
			  (off_t)(table + (count - size) * sizeof(*batch))) !=
		    (ssize_t)(size * sizeof(*batch)))
			break;
		for (size_t i = size; i--;) {
			/* A flattened dump that ends early leaves its last descriptors unwritten.
			 */
			if (!batch[i].offset)
				return UINT64_MAX;
			if (VALUE(batch[i].offset) != table_end)
				return VALUE(batch[i].offset) + VALUE(batch[i].size);
		}
	}
	return table_end;
}

static void read_kdump(int fd, uint64_t size, const struct disk_dump_header *first,
		       struct core_header *header)
{
	bool swap = first->header_version > UINT16_MAX;
	uint64_t block = VALUE(first->block_size);
	uint64_t bitmaps = (1 + VALUE(first->sub_hdr_size)) * block;
	uint64_t table = bitmaps + VALUE(first->bitmap_blocks) * block;
	struct kdump_sub_header sub = { 0 };

	/* An older version or a 32-bit machine has other headers, and is left to the readers. */
	if (VALUE(first->header_version) < 6 || block < 4096 || (block & (block - 1)))
		return;
	if (pread(fd, &sub, sizeof(sub), (off_t)block) < 0)
		return;
	memcpy(header->identity, first->utsname_and_time, sizeof(header->identity));
	header->is_part = sub.split;
	header->pages = VALUE(sub.max_mapnr_64);
	header->first_page = sub.split ? VALUE(sub.start_pfn_64) : 0;
	header->end_page = min_u64(sub.split ? VALUE(sub.end_pfn_64) : UINT64_MAX, header->pages);

	uint64_t count = count_pages(fd, (bitmaps + table) / 2, header->first_page,
				     min_u64(header->end_page, 4 * (table - bitmaps)));
	uint64_t end = end_of_pages(fd, table, count, swap);

	header->cut = VALUE(first->status) & DUMP_DH_COMPRESSED_INCOMPLETE ? WAS_NOT_FINISHED
		      : end == UINT64_MAX ? "its last pages were never written"
					  : has_only(size, end);
}

struct core_header core_header_read(const char *path)
{
	struct core_header header = { 0 };
	struct disk_dump_header first = { 0 };
	struct stat status;
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return header;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    pread(fd, &first, sizeof(first), 0) >= 0) {
		uint64_t size = (uint64_t)status.st_size;

		if (!memcmp(first.signature, ELFMAG, SELFMAG))
			header.cut = how_elf_is_cut(fd, size);
		else if (!(header.cut = has_only(size, sizeof(first))))
			read_kdump(fd, size, &first, &header);
	}
	close(fd);
	return header;
}
