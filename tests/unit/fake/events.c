// SPDX-License-Identifier: GPL-2.0-or-later
#include "fake/parts.h"

#define COMMON_FIELDS                                                                              \
	"unsigned short common_type:2, unsigned char common_flags:1, "                             \
	"unsigned char common_preempt_count:1, int common_pid:-4"
#define NAME "__data_loc char[] name:4"
#define SKB "void * skbaddr:w"
#define PACKET SKB ", unsigned int len:4, " NAME
#define DROP SKB ", void * location:w, "
#define REASON "unsigned short protocol:2, enum skb_drop_reason reason:4"
#define POLL "struct napi_struct * napi:w, __data_loc char[] dev_name:4"

/* The first row of a name that the kernel's features allow is the one it has. */
// clang-format off
static const struct {
	unsigned needs;
	const char *system, *name, *fields, *positional;
} tracepoints[] = {
	{ 0, "irq", "irq_handler_entry", "int irq:-4, " NAME, "irq name" },
	{ 0, "irq", "irq_handler_exit", "int irq:-4, int ret:-4", "irq ret" },
	{ 0, "irq", "softirq_raise", "unsigned int vec:4", "vec" },
	{ 0, "irq", "softirq_entry", "unsigned int vec:4", "vec" },
	{ 0, "irq", "softirq_exit", "unsigned int vec:4", "vec" },
	{ HAS_POLL_WORK, "napi", "napi_poll", POLL ", int work:-4, int budget:-4",
	  "dev_name work budget" },
	{ 0, "napi", "napi_poll", POLL, "dev_name work budget" },
	{ HAS_FIRST_PATCH_SET, "net", "net_dev_receive", PACKET, "skbaddr name len" },
	{ HAS_FIRST_PATCH_SET, "skb", "dev_kfree_skb_irq", SKB, "skbaddr" },
	{ 0, "net", "netif_receive_skb", PACKET, "skbaddr name len" },
	{ 0, "net", "netif_rx", PACKET, "skbaddr name len" },
	{ 0, "net", "net_dev_queue", PACKET, "skbaddr name len" },
	{ HAS_START_XMIT, "net", "net_dev_start_xmit",
	  NAME ", u16 queue_mapping:2, const void * skbaddr:w, bool vlan_tagged:1, "
	  "u16 vlan_proto:2, u16 vlan_tci:2, u16 protocol:2, u8 ip_summed:1, unsigned int len:4, "
	  "unsigned int data_len:4, int network_offset:-4, bool transport_offset_valid:1, "
	  "int transport_offset:-4, u8 tx_flags:1, u16 gso_size:2, u16 gso_segs:2, u16 gso_type:2",
	  "skbaddr name len queue_mapping" },
	{ 0, "net", "net_dev_xmit", SKB ", unsigned int len:4, int rc:-4, " NAME,
	  "skbaddr name len rc" },
	{ HAS_XMIT_TIMEOUT, "net", "net_dev_xmit_timeout",
	  NAME ", __data_loc char[] driver:4, int queue_index:-4", "name queue_index" },
	{ 0, "skb", "skb_copy_datagram_iovec", "const void * skbaddr:w, int len:-4", "skbaddr len" },
	{ HAS_CONSUME_LOCATION, "skb", "consume_skb", SKB ", void * location:w", "skbaddr" },
	{ 0, "skb", "consume_skb", SKB, "skbaddr" },
	{ HAS_RX_SK, "skb", "kfree_skb", DROP "void * rx_sk:w, " REASON, "skbaddr reason location" },
	{ HAS_DROP_REASON, "skb", "kfree_skb", DROP REASON, "skbaddr reason location" },
	{ 0, "skb", "kfree_skb", DROP "unsigned short protocol:2", "skbaddr reason location" },
};
// clang-format on

static const char *const reasons[] = { "NOT_SPECIFIED", "NO_SOCKET", "QDISC_DROP",
				       "NEIGH_CREATEFAIL" };

uint64_t fake_reason(struct fake *kernel, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		if (same_text(reasons[i], name))
			return i + has(kernel, HAS_CUSTOM_EVENTS) +
			       has(kernel, HAS_CONSUME_LOCATION);
	fake_misuse("no such drop reason", name);
}

static void describe_field(struct fake *kernel, uint64_t head, const char *type,
			   const struct fake_field *field, bool is_signed)
{
	uint64_t address = fake_new(kernel, "ftrace_event_field");
	bool high_bit_first = has(kernel, HAS_SIGNED_BIT) && kernel->machine.big_endian;
	uint64_t bits = high_bit_first ? (uint64_t)is_signed << 31 : is_signed;

	/* needs_test is the next bit, and must not be taken for the sign. */
	if (has(kernel, HAS_SIGNED_BIT))
		bits |= high_bit_first ? 1 << 30 : 2;
	fake_set(kernel, address, "ftrace_event_field.name", fake_string(kernel, field->name));
	fake_set(kernel, address, "ftrace_event_field.type", fake_string(kernel, type));
	fake_set(kernel, address, "ftrace_event_field.offset", field->offset);
	fake_set(kernel, address, "ftrace_event_field.size", field->size);
	fake_set(kernel, address, "ftrace_event_field.is_signed", bits);
	fake_list_add(kernel, head, fake_at(kernel, address, "ftrace_event_field.link"));
}

/* Lays the fields out as a compiler would, and lists them at `head` unless that is 0. */
static void add_fields(struct fake *kernel, struct fake_format *format, const char *fields,
		       uint64_t head)
{
	for (char *rest = scope_printf(&kernel->scope, "%s", fields); rest;) {
		char *size_text = strsep(&rest, ",");
		char *type = strsep(&size_text, ":");
		char *name = strrchr(type, ' ');
		long size = *size_text == 'w' ? (long)kernel->machine.word_size
					      : strtol(size_text, NULL, 10);
		struct fake_field *field = vec_push(&kernel->scope, &format->fields);

		*name++ = '\0';
		type += *type == ' ';
		*field = (struct fake_field){ .name = name,
					      .size = (size_t)labs(size),
					      .dynamic = starts_with(type, "__data_loc") };

		size_t alignment = is_integer_size(field->size) ? field->size : 1;

		field->offset = (format->size + alignment - 1) / alignment * alignment;
		format->size = field->offset + field->size;
		if (head)
			describe_field(kernel, head, type, field, size < 0);
	}
}

static void add_common_fields(struct fake *kernel, struct fake_format *format, uint64_t head)
{
	add_fields(kernel, format, COMMON_FIELDS, head);
	if (has(kernel, HAS_LAZY_PREEMPT))
		add_fields(kernel, format, "unsigned char common_preempt_lazy_count:1", head);
}

struct fake_format *fake_event(struct fake *kernel, const char *system, const char *name,
			       const char *fields, const char *positional)
{
	struct fake_format *format = scope_new(&kernel->scope, struct fake_format);
	uint64_t class = fake_new(kernel, "trace_event_class");
	uint64_t call = fake_new(kernel, "trace_event_call");
	uint64_t name_or_tracepoint = fake_string(kernel, name);
	bool is_tracepoint = !same_text(system, "ftrace") && !same_text(system, "netdev_times");

	*vec_push(&kernel->scope, &kernel->formats) = format;
	*format =
		(struct fake_format){ .name = name,
				      .positional = positional,
				      .id = (uint16_t)(FIRST_EVENT_ID + kernel->formats.count - 1),
				      .call = call };
	add_common_fields(kernel, format, 0);
	add_fields(kernel, format, fields,
		   fake_list_init(kernel, fake_at(kernel, class, "trace_event_class.fields")));
	if (is_tracepoint)
		fake_set(kernel, call, "trace_event_call.flags",
			 fake_lookup(kernel, "TRACE_EVENT_FL_TRACEPOINT"));
	if (is_tracepoint && has(kernel, HAS_TRACEPOINT_UNION)) {
		uint64_t tracepoint = fake_new(kernel, "tracepoint");

		fake_set(kernel, tracepoint, "tracepoint.name", name_or_tracepoint);
		name_or_tracepoint = tracepoint;
	}
	fake_set(kernel, class, "trace_event_class.system", fake_string(kernel, system));
	fake_set(kernel, call, "trace_event_call.class", class);
	fake_set(kernel, call, "trace_event_call.name", name_or_tracepoint);
	fake_set(kernel, call, "trace_event_call.print_fmt", fake_string(kernel, "\"\""));
	fake_set(kernel, fake_at(kernel, call, "trace_event_call.event"), "trace_event.type",
		 format->id);
	fake_list_add(kernel, fake_lookup(kernel, "ftrace_events"),
		      fake_at(kernel, call, "trace_event_call.list"));
	return format;
}

struct fake_format *fake_format(struct fake *kernel, const char *name)
{
	vec_each(format, &kernel->formats)
		if (same_text((*format)->name, name))
			return *format;
	return NULL;
}

static void name_the_reasons(struct fake *kernel)
{
	const char *text = "\"reason: %s\", __print_symbolic(REC->reason";

	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		text = scope_printf(&kernel->scope, "%s, { %" PRIu64 ", \"%s\" }", text,
				    fake_reason(kernel, reasons[i]), reasons[i]);
	fake_set(kernel, fake_format(kernel, "kfree_skb")->call, "trace_event_call.print_fmt",
		 fake_string(kernel, scope_printf(&kernel->scope, "%s)", text)));
}

void events_boot(struct fake *kernel)
{
	size_t list_size = 2 * kernel->machine.word_size;
	struct fake_format common = { 0 };

	fake_list_init(kernel, fake_define(kernel, "ftrace_events", list_size));
	add_common_fields(
		kernel, &common,
		fake_list_init(kernel, fake_define(kernel, "ftrace_common_fields", list_size)));
	for (size_t i = 0; i < COUNT_OF(tracepoints); i++)
		if (!(tracepoints[i].needs & ~kernel->features) &&
		    !fake_format(kernel, tracepoints[i].name))
			fake_event(kernel, tracepoints[i].system, tracepoints[i].name,
				   tracepoints[i].fields, tracepoints[i].positional);
	if (has(kernel, HAS_DROP_REASON))
		name_the_reasons(kernel);
}

void fake_enable_network(struct fake *kernel)
{
	for (size_t i = 0; i < COUNT_OF(tracepoints); i++)
		fake_enable(kernel, tracepoints[i].name, true);
}

void fake_address_probes(struct fake *kernel)
{
	static const char *const names[] = { "tx_header", "rx_header" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		fake_event(
			kernel, "netdev_times", names[i],
			"u64 skbaddr:8, u32 len:4, u32 data_len:4, u16 proto:2, u16 nh:2, "
			"u64 head:8, u64 data:8, u64 w0:8, u64 w1:8, u64 w2:8, u64 w3:8, u64 w4:8, "
			"u64 w5:8, u64 w6:8, u64 w7:8, u64 w8:8, u64 w9:8, u64 w10:8",
			"skbaddr len");
		fake_enable(kernel, names[i], true);
	}
}
