// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/log_names.h"
#include "netdev/parts.h"
#include "target/object.h"
#include "util/text.h"

/* Only the newest records are read. */
#define MAX_LOG_RECORDS ((uint64_t)1 << 18)
#define MAX_RECORD 1024
/* Records that the CPUs were writing at the panic are incomplete, and no damage. */
#define MAX_INCOMPLETE 8
#define FACILITY_KERNEL 0
#define DESC_COMMITTED 1
#define DESC_FINALIZED 2

/* With a kdump kernel loaded, a fatal oops is not followed by a line about the panic. */
void log_note_death(struct snapshot *snapshot, uint64_t time, const char *text)
{
	bool follows_oops = snapshot->panic_began != NO_TIME && strstr(text, "Fatal exception");

	if (starts_with(text, "Kernel panic") ? !follows_oops : strstr(text, " [#") != NULL)
		snapshot->panic_began = time;
}

/* A driver may report a hang in one record of many lines, with the registers that a dump lacks. */
static const char *join_lines(struct scope *scope, char *raw)
{
	char joined[2 * MAX_RECORD + 1];
	size_t length = 0;

	for (const char *byte = raw; *byte; byte++) {
		if (*byte == '\n' && byte[1]) {
			joined[length++] = ';';
			joined[length++] = ' ';
		} else if (*byte != '\n' &&
			   !(*byte == ' ' && length && joined[length - 1] == ' ')) {
			joined[length++] = *byte;
		}
	}
	return text_escape(scope, joined, length);
}

/* False if the record has text that is not there. */
static bool take_line(struct snapshot *snapshot, struct object record, struct maybe time,
		      uint64_t address, uint64_t length)
{
	struct target *target = snapshot->target;
	/* It is a bit-field, so it has no row in the layout. */
	struct maybe level = object_number(object_get(record, "level"));
	char raw[MAX_RECORD + 1] = "";

	if (!length)
		return time.known;
	if (!time.known || !target_read(target, address, raw, min_u64(length, MAX_RECORD)) || !*raw)
		return false;
	/* The panic's own lines are later than any scheduler tick, but not by long. */
	if (snapshot->now == NO_TIME || elapsed(snapshot->now, time.value) < 60 * NS_PER_SEC)
		snapshot->now = known_max(snapshot->now, time.value);
	/* A program can write anything to /dev/kmsg, but the kernel never gives that its facility.
	 */
	if (object_number(object_get(record, "facility")).value != FACILITY_KERNEL) {
		snapshot->program_lines++;
		return true;
	}
	log_note_death(snapshot, time.value, raw);
	*vec_push(target->scope, &snapshot->log) =
		(struct log_line){ time.value,
				   log_mask_names(target->mask, join_lines(target->scope, raw)),
				   level.known && level.value <= LOGLEVEL_ERR };
	return true;
}

/* These two return how many records were lost. */
static size_t read_descriptors(struct snapshot *snapshot, uint64_t ring)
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
	struct object record = object_at(target, NULL, "printk_info", 0);
	size_t lost = 0;

	for (uint64_t back = min_u64(span + 1, min_u64(slots, MAX_LOG_RECORDS)); back--;) {
		uint64_t id = (head - back) & id_mask;
		uint64_t desc = descs + id % slots * desc_size;
		uint64_t info = infos + id % slots * info_size;
		uint64_t state = field_read(target, desc, LOG_DESC_STATE).value;
		uint64_t begin = field_read(target, desc, LOG_DESC_BEGIN).value;
		uint64_t next = field_read(target, desc, LOG_DESC_NEXT).value;

		if (back % 256 == 0 && target_cancelled(target))
			break;
		lost += back && !state;
		/* An odd position means a record without text. */
		if ((state & id_mask) != id || begin % 2 ||
		    (state >> state_shift != DESC_COMMITTED &&
		     state >> state_shift != DESC_FINALIZED))
			continue;
		/* A block that would cross the end lies at the start instead, behind its id. */
		if (begin / text_size != (next - 1) / text_size)
			begin = 0;
		record.address = info;
		lost += !take_line(snapshot, record, field_read(target, info, LOG_INFO_TIME),
				   text + begin % text_size + target->word_size,
				   field_read(target, info, LOG_INFO_LENGTH).value);
	}
	return lost;
}

static size_t read_records(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	uint64_t buffer = target_variable(target, "log_buf", target->word_size).value;
	uint64_t at = target_variable(target, "log_first_idx", 4).value;
	struct maybe end = target_variable(target, "log_next_idx", 4);
	const char *type = target_type_size(target, "printk_log") ? "printk_log" : "log";
	size_t header = target_type_size(target, type);
	struct object record = object_at(target, NULL, type, 0);
	bool wrapped = false;
	size_t lost = 0;

	for (uint64_t count = 0; end.known && count < 4 * MAX_LOG_RECORDS; count++) {
		struct maybe size = field_read(target, buffer + at, LOG_RECORD_SIZE);

		if ((count && at == end.value) || (count % 256 == 0 && target_cancelled(target)))
			return lost;
		if (!size.value && (wrapped || !size.known))
			break;
		record.address = buffer + at;
		if (size.value)
			lost += !take_line(
				snapshot, record, field_read(target, buffer + at, LOG_RECORD_TIME),
				buffer + at + header,
				field_read(target, buffer + at, LOG_RECORD_LENGTH).value);
		/* An empty record marks the end of the buffer. */
		wrapped |= !size.value;
		at = size.value ? at + size.value : 0;
	}
	return SIZE_MAX;
}

void log_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;
	uint64_t ring = target_variable(target, "prb", target->word_size).value;

	snapshot->panic_began = NO_TIME;
	snapshot->log_known = (ring ? read_descriptors(snapshot, ring) : read_records(snapshot)) <=
				      MAX_INCOMPLETE &&
			      (snapshot->log.count || snapshot->program_lines);
	if (!snapshot->log_known)
		warn(target->warnings, "the kernel log is damaged or unreadable");
}
