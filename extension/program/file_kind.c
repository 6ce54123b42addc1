// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/file_kind.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/process.h"

#define ARCHIVE_BLOCK 65536
#define MAGIC(text) text, sizeof(text) - 1
#define VMLINUZ                                                                                    \
	"a compressed boot image, which has no symbols that can be used; give the "                \
	"vmlinux of the debug package, a System.map, or only the dump"

static const struct {
	size_t offset;
	const char *bytes;
	size_t size;
	enum file_kind kind;
	const char *what;
} magics[] = {
	{ 0, MAGIC("KDUMP   "), FILE_CORE, NULL },
	{ 0, MAGIC("makedumpfile\0"), FILE_FLATTENED, NULL },
	{ 0, MAGIC("\xd0\xbe\xd2\xbe"), FILE_VMWARE, NULL },
	{ 0, MAGIC("\xd1\xba\xd1\xba"), FILE_VMWARE, NULL },
	{ 0, MAGIC("\xd2\xbe\xd2\xbe"), FILE_VMWARE, NULL },
	{ 0, MAGIC("\xd3\xbe\xd3\xbe"), FILE_VMWARE, NULL },
	{ 0, MAGIC("\x17\x08\x44tracing"), FILE_TRACE_DAT, NULL },
	{ 0, MAGIC(SAVED_TRACE_MAGIC), FILE_SAVED_TRACE, NULL },
	{ 0, MAGIC("\x1f\x8b"), FILE_PACKED, NULL },
	{ 0, MAGIC("BZh"), FILE_PACKED, NULL },
	{ 0, MAGIC("\xfd\x37zXZ"), FILE_PACKED, NULL },
	{ 0, MAGIC("\x28\xb5\x2f\xfd"), FILE_PACKED, NULL },
	{ 0, MAGIC("\x04\x22\x4d\x18"), FILE_PACKED, NULL },
	{ 0, MAGIC("PK\x03\x04"), FILE_PACKED, NULL },
	{ 257, MAGIC("ustar"), FILE_PACKED, NULL },
	{ 0x202, MAGIC("HdrS"), FILE_OTHER, "a vmlinuz, " VMLINUZ },
	{ 0x38, MAGIC("ARM\x64"), FILE_OTHER, "a vmlinuz, " VMLINUZ },
	{ 4, MAGIC("zimg"), FILE_OTHER, "a vmlinuz, " VMLINUZ },
	{ 0, MAGIC("\xd4\xc3\xb2\xa1"), FILE_OTHER, "a packet capture; open it in Wireshark" },
	{ 0, MAGIC("\x0a\x0d\x0d\x0a"), FILE_OTHER, "a packet capture; open it in Wireshark" },
	{ 0, MAGIC("PERFILE2"), FILE_OTHER, "a recording of perf; open it with perf script" },
	{ 0, MAGIC("# tracer:"), FILE_OTHER,
	  "ftrace's text without its events' formats; use `netdev-times-record save` instead" },
	{ 0, MAGIC("!<arch>\ndebian"), FILE_OTHER, "a Debian package; unpack it with dpkg-deb -x" },
	{ 0, MAGIC("\xed\xab\xee\xdb"), FILE_OTHER, "an RPM package; unpack it with rpm2cpio" },
	{ 0, MAGIC("QFI\xfb"), FILE_OTHER, "a guest's disk image, and not its memory" },
	{ 0, MAGIC("Libvirt"), FILE_OTHER,
	  "a saved guest; take a dump with `virsh dump --memory-only`" },
};

bool ends_with(const char *text, const char *ending)
{
	return strlen(text) >= strlen(ending) &&
	       same_text(text + strlen(text) - strlen(ending), ending);
}

static bool has_line(const char *text, const char *pattern)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB))
		return false;

	bool found = regexec(&compiled, text, 0, NULL, 0) == 0;

	regfree(&compiled);
	return found;
}

struct file file_examine_head(const char *path, const char *head, size_t size)
{
	const char *text = head + (starts_with(head, "\xef\xbb\xbf") ? 3 : 0);

	if (!size)
		return (struct file){ path, FILE_OTHER, "empty" };
	if (ends_with(path, ".vmem"))
		return (struct file){ path, FILE_RAW_MEMORY, NULL };
	if (!memcmp(head, ELFMAG, SELFMAG)) {
		bool is_big = head[EI_DATA] == ELFDATA2MSB;
		uint64_t type = load_uint(head + EI_NIDENT, 2, is_big != HOST_IS_BIG_ENDIAN);

		return type == ET_REL
			       ? (struct file){ path, FILE_OTHER, "a module or an object file" }
			       : (struct file){ path, type == ET_CORE ? FILE_CORE : FILE_VMLINUX,
						NULL };
	}
	for (size_t i = 0; i < COUNT_OF(magics); i++)
		if (!memcmp(head + magics[i].offset, magics[i].bytes, magics[i].size))
			return (struct file){ path, magics[i].kind, magics[i].what };
	if (strlen(head) < size)
		return (struct file){ path, FILE_OTHER, NULL };
	if (strstr(text, "The real System.map is in"))
		return (struct file){
			path, FILE_OTHER,
			"Debian's placeholder; the real one is in the debug package"
		};
	if (has_line(text, "^[0-9a-f]{8,16} [A-Za-z] [A-Za-z_]"))
		return (struct file){ path, FILE_SYSTEM_MAP, NULL };
	if (ends_with(path, "kexec-dmesg.log"))
		return (struct file){ path, FILE_OTHER,
				      "the log of the kernel that saved the dump" };
	if (has_line(text, "^(<[0-9]+>)?\\[ *[0-9]+\\.[0-9]{6}\\]"))
		return (struct file){ path, FILE_LOG, NULL };
	return (struct file){ path, FILE_OTHER, "text" };
}

/* Only a process has an auxiliary vector. */
static bool is_core_of_process(Elf *elf)
{
	GElf_Phdr header;
	GElf_Nhdr note;
	size_t name, contents;

	if (!gelf_getphdr(elf, 0, &header) || header.p_type != PT_NOTE)
		return false;

	Elf_Data *notes =
		elf_getdata_rawchunk(elf, (int64_t)header.p_offset, header.p_filesz, ELF_T_NHDR);

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &contents));)
		if (note.n_type == NT_AUXV && note.n_namesz == sizeof("CORE"))
			return true;
	return false;
}

static bool is_user_program(Elf *elf)
{
	GElf_Shdr header;
	size_t names;
	bool has_sections = false;

	for (Elf_Scn *section = NULL;
	     elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    same_text(elf_strptr(elf, names, header.sh_name), ".init.text"))
			return false;
		has_sections = true;
	}
	return has_sections;
}

static void look_into_elf(struct file *file, int fd)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (file->kind == FILE_CORE && is_core_of_process(elf))
		*file = (struct file){ file->path, FILE_OTHER,
				       "the core of a process, and not of a kernel" };
	if (file->kind == FILE_VMLINUX && is_user_program(elf))
		*file = (struct file){ file->path, FILE_OTHER, "a program, and not a kernel" };
	elf_end(elf);
}

struct archive *archive_of(const char *path)
{
	struct archive *archive = archive_read_new();

	/* Not "all", which would run other programs on the file. */
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	archive_read_support_format_raw(archive);
	archive_read_open_filename(archive, path, ARCHIVE_BLOCK);
	return archive;
}

/* crash unpacks a compressed vmlinux itself. */
static void look_into_packed(struct file *file)
{
	struct archive *archive = archive_of(file->path);
	struct archive_entry *entry;
	char head[HEAD_SIZE + 1] = "";

	if (archive_read_next_header(archive, &entry) == ARCHIVE_OK &&
	    archive_format(archive) == ARCHIVE_FORMAT_RAW) {
		la_ssize_t size = archive_read_data(archive, head, HEAD_SIZE);
		struct file inner =
			file_examine_head(file->path, head, size > 0 ? (size_t)size : 0);

		if (inner.kind == FILE_VMLINUX ||
		    (size > 0 && inner.kind == FILE_OTHER && inner.what))
			*file = inner;
	}
	archive_read_free(archive);
}

struct file file_examine(const char *path)
{
	char head[HEAD_SIZE + 1] = "";
	const char *at = strrchr(path, '@');
	struct stat status;

	if (same_text(path, "/proc/kcore"))
		return (struct file){ path, FILE_LIVE, NULL };

	/* Without O_NONBLOCK, a pipe would hang the program here. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 && errno == ENOENT && at && has_line(at, "^@(0[xX])?[0-9a-fA-F]+$"))
		return (struct file){ path, FILE_RAW_MEMORY, NULL };
	if (fd < 0 || fstat(fd, &status))
		return (struct file){ path, FILE_MISSING,
				      errno == ENOENT	? "no such file"
				      : errno == EACCES ? "permission denied"
							: strerror(errno) };

	struct file file = { path, FILE_FOLDER, NULL };

	if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) {
		ssize_t size = pread(fd, head, HEAD_SIZE, 0);

		file = file_examine_head(path, head, size > 0 ? (size_t)size : 0);
	} else if (!S_ISDIR(status.st_mode)) {
		file = (struct file){ path, FILE_OTHER, "a pipe or a device; save it to a file" };
	}
	if (!memcmp(head, ELFMAG, SELFMAG))
		look_into_elf(&file, fd);
	close(fd);
	if (file.kind == FILE_PACKED)
		look_into_packed(&file);
	return file;
}
