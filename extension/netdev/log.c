// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "netdev/parts.h"
#include "util/text.h"

/* Only the newest records are read. */
#define MAX_LOG_RECORDS ((uint64_t)1 << 20)
#define MAX_LINE 240
#define LONGEST_PANIC (600 * NS_PER_SEC)
#define DESC_COMMITTED 1
#define DESC_FINALIZED 2

/* The first phrase that a line holds decides its kind. */
static const struct {
	const char *phrase;
	enum log_kind kind;
} phrases[] = {
	{ "NETDEV WATCHDOG", LOG_WATCHDOG },
	{ "unit hang", LOG_HANG },
	{ "tx hang", LOG_HANG },
	{ "tx timeout", LOG_HANG },
	{ "tx_timeout", LOG_HANG },
	{ "transmit timeout", LOG_HANG },
	{ "transmit timed out", LOG_HANG },
	{ "reset", LOG_RESET },
	{ "link is up", LOG_LINK_UP },
	{ "link up", LOG_LINK_UP },
	{ "link is down", LOG_LINK_DOWN },
	{ "link down", LOG_LINK_DOWN },
	{ "page allocation failure", LOG_NO_MEMORY },
	{ "nobody cared", LOG_NOBODY_CARED },
	{ "soft lockup", LOG_LOCKUP },
	{ "hard lockup", LOG_LOCKUP },
	{ "detected stall", LOG_LOCKUP },
};

/* With a kdump kernel loaded, a fatal oops is not followed by a line about the panic. */
static void note_death(struct snapshot *snapshot, uint64_t time, const char *text)
{
	bool follows_oops = snapshot->panic_began != NO_TIME && strstr(text, "Fatal exception");

	if (starts_with(text, "Kernel panic") ? !follows_oops : strstr(text, " [#") != NULL)
		snapshot->panic_began = time;
}

static void take_line(struct snapshot *snapshot, struct maybe time, uint64_t address,
		      uint64_t length)
{
	struct target *target = snapshot->target;
	char raw[MAX_LINE + 1] = "";

	if (!time.known || !target_read(target, address, raw, min_u64(length, MAX_LINE)))
		return;
	raw[strcspn(raw, "\n")] = '\0';
	snapshot->log_known = true;
	note_death(snapshot, time.value, raw);
	/* The panic's own lines are later than any scheduler tick, but not by long. */
	if (snapshot->now == NO_TIME || elapsed(snapshot->now, time.value) < 60 * NS_PER_SEC)
		snapshot->now = known_max(snapshot->now, time.value);
	for (size_t i = 0; i < COUNT_OF(phrases); i++) {
		if (!strcasestr(raw, phrases[i].phrase))
			continue;
		*vec_push(target->scope, &snapshot->log) =
			(struct log_line){ time.value, phrases[i].kind,
					   text_escape(target->scope, raw, sizeof(raw)) };
		return;
	}
}

static void read_descriptors(struct snapshot *snapshot, uint64_t ring)
{
	struct target *target = snapshot->target;
	unsigned state_shift = (unsigned)target->word_size * 8 - 2;
	uint64_t id_mask = (UINT64_C(1) << state_shift) - 1;
	uint64_t slots = UINT64_C(1) << (field_read(target, ring, LOG_DESC_BITS).value & 31);
	uint64_t text_size = UINT64_C(1) << (field_read(target, ring, LOG_TEXT_BITS).value & 31);
	uint64_t head = field_read(target, ring, LOG_HEAD).value;
	uint64_t span = (head - field_read(target, ring, LOG_TAIL).value) & id_mask;
	uint64_t descs = field_pointer(target, ring, LOG_DESCS);
	uint64_t infos = field_pointer(target, ring, LOG_INFOS);
	uint64_t text = field_pointer(target, ring, LOG_TEXT);
	size_t desc_size = target_type_size(target, "prb_desc");
	size_t info_size = target_type_size(target, "printk_info");

	for (uint64_t back = min_u64(span + 1, min_u64(slots, MAX_LOG_RECORDS)); back--;) {
		uint64_t id = (head - back) & id_mask;
		uint64_t desc = descs + id % slots * desc_size;
		uint64_t info = infos + id % slots * info_size;
		uint64_t state = field_read(target, desc, LOG_DESC_STATE).value;
		uint64_t begin = field_read(target, desc, LOG_DESC_BEGIN).value;
		uint64_t next = field_read(target, desc, LOG_DESC_NEXT).value;

		if (back % 256 == 0 && target_cancelled(target))
			return;
		/* An odd position means a record without text. */
		if ((state & id_mask) != id || begin % 2 ||
		    (state >> state_shift != DESC_COMMITTED &&
		     state >> state_shift != DESC_FINALIZED))
			continue;
		/* A block that would cross the end lies at the start instead, behind its id. */
		if (begin / text_size != (next - 1) / text_size)
			begin = 0;
		take_line(snapshot, field_read(target, info, LOG_INFO_TIME),
			  text + begin % text_size + target->word_size,
			  field_read(target, info, LOG_INFO_LENGTH).value);
	}
}

static void read_records(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	uint64_t buffer = target_variable(target, "log_buf", target->word_size).value;
	uint64_t at = target_variable(target, "log_first_idx", 4).value;
	struct maybe end = target_variable(target, "log_next_idx", 4);
	size_t header = target_type_size(target, "printk_log");
	bool wrapped = false;

	if (!header)
		header = target_type_size(target, "log");
	for (uint64_t count = 0; end.known && count < MAX_LOG_RECORDS; count++) {
		struct maybe size = field_read(target, buffer + at, LOG_RECORD_SIZE);

		if ((count && at == end.value) || (!size.value && (wrapped || !size.known)) ||
		    (count % 256 == 0 && target_cancelled(target)))
			return;
		if (size.value)
			take_line(snapshot, field_read(target, buffer + at, LOG_RECORD_TIME),
				  buffer + at + header,
				  field_read(target, buffer + at, LOG_RECORD_LENGTH).value);
		/* An empty record marks the end of the buffer. */
		wrapped |= !size.value;
		at = size.value ? at + size.value : 0;
	}
}

void log_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	uint64_t ring = target_variable(target, "prb", target->word_size).value;

	snapshot->panic_began = NO_TIME;
	if (ring)
		read_descriptors(snapshot, ring);
	else
		read_records(snapshot);
	/* The machine outlived an oops if it is this old, or if no CPU has claimed the panic. */
	if (at_least(elapsed(snapshot->panic_began, snapshot->now), LONGEST_PANIC) ||
	    target_variable(target, "panic_cpu", 4).value == UINT32_MAX)
		snapshot->panic_began = NO_TIME;
	snapshot->saved_by_kdump =
		(snapshot->panic_began != NO_TIME || !snapshot->log_known) &&
		target_variable(target, "kexec_crash_image", target->word_size).value;
	if (!snapshot->log_known)
		warn(target->warnings, "the kernel log is unreadable");
}

bool log_line_names(const struct log_line *line, const struct net_device *device)
{
	if (device->bus_address && text_has_word(line->text, device->bus_address))
		return true;
	if (!text_has_word(line->text, device->name))
		return false;
	if (!device->name_is_shared)
		return true;
	/* A namesake's line would have its own bus address, which is made of these. */
	return device->driver && text_has_word(line->text, device->driver) &&
	       !strstr(line->text, " 0000:") && !starts_with(line->text, "virtio_net virtio");
}
