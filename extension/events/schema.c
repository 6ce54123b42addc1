// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/schema.h"

#define RECORDER_GROUP "netdev_times"

struct field_row {
	const char *name;
	uint8_t to, to_size;
	bool optional;
};

#define MEMBER(member) offsetof(struct event, member), sizeof(((struct event *)0)->member)
#define REQUIRED(name, member)                                                                     \
	{                                                                                          \
		name, MEMBER(member), false                                                        \
	}
#define OPTIONAL(name, member)                                                                     \
	{                                                                                          \
		name, MEMBER(member), true                                                         \
	}
#define SKB REQUIRED("skbaddr", address)
#define LEN REQUIRED("len", len)

struct tracepoint_row {
	enum event_kind kind;
	const char *system, *name;
	const char *name_field;
	struct field_row fields[MAX_BOUND_FIELDS - 2];
};

/* The first row of a kind gives it its name. A NULL system matches any. */
// clang-format off
static const struct tracepoint_row tracepoints[] = {
	{ EV_IRQ_ENTRY, "irq", "irq_handler_entry", "name", { REQUIRED("irq", irq) } },
	{ EV_IRQ_EXIT, "irq", "irq_handler_exit", NULL,
	  { REQUIRED("irq", irq), OPTIONAL("ret", handled) } },
	{ EV_SOFTIRQ_RAISE, "irq", "softirq_raise", NULL, { REQUIRED("vec", vec) } },
	{ EV_SOFTIRQ_ENTRY, "irq", "softirq_entry", NULL, { REQUIRED("vec", vec) } },
	{ EV_SOFTIRQ_EXIT, "irq", "softirq_exit", NULL, { REQUIRED("vec", vec) } },
	{ EV_POLL, "napi", "napi_poll", "dev_name",
	  { REQUIRED("napi", address), OPTIONAL("work", work), OPTIONAL("budget", budget) } },
	{ EV_RECEIVE, "net", "netif_receive_skb", "name", { SKB, LEN } },
	{ EV_NETIF_RX, "net", "netif_rx", "name", { SKB, LEN } },
	{ EV_COPY, "skb", "skb_copy_datagram_iovec", NULL, { SKB, OPTIONAL("len", len) } },
	{ EV_QUEUE, "net", "net_dev_queue", "name", { SKB, LEN } },
	{ EV_START_XMIT, "net", "net_dev_start_xmit", "name",
	  { SKB, LEN, OPTIONAL("queue_mapping", queue), OPTIONAL("protocol", offload.protocol),
	    OPTIONAL("gso_size", offload.gso_size), OPTIONAL("gso_segs", offload.gso_segs),
	    OPTIONAL("vlan_tagged", offload.vlan_tagged), OPTIONAL("vlan_tci", offload.vlan_tci),
	    OPTIONAL("ip_summed", offload.ip_summed) } },
	{ EV_XMIT, "net", "net_dev_xmit", "name", { SKB, LEN, REQUIRED("rc", rc) } },
	{ EV_TIMEOUT, "net", "net_dev_xmit_timeout", "name", { OPTIONAL("queue_index", queue) } },
	{ EV_CONSUME, "skb", "consume_skb", NULL, { SKB, OPTIONAL("location", location) } },
	{ EV_KFREE, "skb", "kfree_skb", NULL,
	  { SKB, OPTIONAL("location", location), OPTIONAL("reason", reason) } },
	{ EV_TX_HEADER, RECORDER_GROUP, "tx_header", NULL, { SKB, LEN } },
	{ EV_RX_HEADER, RECORDER_GROUP, "rx_header", NULL, { SKB, LEN } },
	/* The names in the first netdev-times patch set. */
	{ EV_RECEIVE, NULL, "net_dev_receive", "name", { SKB, LEN } },
	{ EV_CONSUME, NULL, "dev_kfree_skb_irq", NULL, { SKB } },
};
// clang-format on

static const struct tracepoint_row *row_of_format(const struct format *format)
{
	for (const struct tracepoint_row *row = tracepoints;
	     row < tracepoints + COUNT_OF(tracepoints); row++)
		if (same_text(row->name, format->name) &&
		    (!row->system || same_text(row->system, format->system)))
			return row;
	return NULL;
}

static const struct tracepoint_row *row_of_kind(enum event_kind kind)
{
	for (size_t i = 0; i < COUNT_OF(tracepoints); i++)
		if (tracepoints[i].kind == kind)
			return &tracepoints[i];
	return NULL;
}

enum event_kind schema_kind(const struct format *format)
{
	const struct tracepoint_row *row = row_of_format(format);

	return row ? row->kind : EV_OTHER;
}

const char *schema_name(enum event_kind kind)
{
	const struct tracepoint_row *row = row_of_kind(kind);

	return row ? row->name : NULL;
}

const char *schema_key_field(enum event_kind kind)
{
	const struct tracepoint_row *row = row_of_kind(kind);

	if (!row)
		return NULL;
	return KIND(kind) & DEVICE_KINDS ? row->name_field : row->fields[0].name;
}

static inline void store(struct event *event, uint8_t to, uint8_t size, uint64_t value)
{
	unsigned char *member = (unsigned char *)event + to;
	uint32_t u32 = (uint32_t)value;
	uint16_t u16 = (uint16_t)value;

	if (size == 8)
		memcpy(member, &value, 8);
	else if (size == 4)
		memcpy(member, &u32, 4);
	else if (size == 2)
		memcpy(member, &u16, 2);
	else
		*member = (unsigned char)value;
}

static bool bind_quickly(struct binding *binding, const struct tep_format_field *field,
			 const struct field_row *row)
{
	static const struct field_row members[QUICK_COUNT] = {
		[QUICK_PID] = REQUIRED(NULL, pid),
		[QUICK_FLAGS] = REQUIRED(NULL, flags),
		[QUICK_ADDRESS] = REQUIRED(NULL, address),
		[QUICK_LEN] = REQUIRED(NULL, len),
		[QUICK_FIRST_NUMBER] = REQUIRED(NULL, work),
		[QUICK_SECOND_NUMBER] = REQUIRED(NULL, budget),
	};

	for (size_t i = 0; i < QUICK_COUNT && !binding->swap && !HOST_IS_BIG_ENDIAN; i++) {
		if (members[i].to == row->to && members[i].to_size == row->to_size) {
			binding->quick[i] =
				(struct quick_field){ UINT64_MAX >> (64 - 8 * field->size),
						      (uint32_t)field->offset };
			return true;
		}
	}
	return false;
}

static bool bind_field(struct binding *binding, struct tep_event *event,
		       const struct field_row *row)
{
	const struct tep_format_field *field = tep_find_any_field(event, row->name);

	if (!field || !is_integer_size((size_t)field->size)) {
		if (row->to_size == sizeof(int32_t))
			store(&binding->blank, row->to, row->to_size, (uint64_t)ABSENT);
		return row->optional;
	}
	if (bind_quickly(binding, field, row))
		return true;
	binding->fields[binding->field_count++] =
		(struct bound_field){ (uint32_t)field->offset, (uint8_t)field->size, row->to,
				      row->to_size };
	return true;
}

static bool bind_name(struct formats *formats, struct binding *binding, struct tep_event *event,
		      const char *name)
{
	const struct tep_format_field *field = tep_find_field(event, name);

	if (!field)
		return false;
	binding->has_name = true;
	binding->name_is_dynamic = format_dynamic_field(formats, field, &binding->dynamic_name);
	binding->fixed_name = (struct span){ (uint32_t)field->offset, (uint32_t)field->size };
	return true;
}

/* Returns the required field that is missing, if one is. */
static const char *bind_row(struct formats *formats, struct binding *binding,
			    struct tep_event *event, const struct tracepoint_row *row)
{
	for (size_t i = 0; i < COUNT_OF(row->fields) && row->fields[i].name; i++)
		if (!bind_field(binding, event, &row->fields[i]))
			return row->fields[i].name;
	if (row->name_field && !bind_name(formats, binding, event, row->name_field))
		return row->name_field;
	binding->blank.kind = (uint8_t)row->kind;
	return NULL;
}

struct binding *schema_bind(struct formats *formats, const struct format *format)
{
	static const struct field_row common[] = { OPTIONAL("common_pid", pid),
						   OPTIONAL("common_flags", flags) };
	struct binding *binding = scope_new(formats->target->scope, struct binding);
	const struct tracepoint_row *row = row_of_format(format);

	binding->swap = formats->target->swap;
	for (size_t i = 0; i < COUNT_OF(common); i++)
		bind_field(binding, format->event, &common[i]);

	const char *missing = row ? bind_row(formats, binding, format->event, row) : NULL;

	if (missing)
		warn(formats->target->warnings, "%s has no field %s in this kernel, and is ignored",
		     format->name, missing);
	return binding;
}

static inline uint64_t quick_value(const struct binding *binding, enum quick_member member,
				   const unsigned char *data)
{
	return load_uint(data + binding->quick[member].from, 8, false) &
	       binding->quick[member].mask;
}

struct span schema_decode(const struct binding *binding, const struct record *record,
			  struct event *event)
{
	const struct event *blank = &binding->blank;
	const unsigned char *data = record->data;

	*event = *blank;
	event->time = record->time;
	event->pid = blank->pid | (int32_t)quick_value(binding, QUICK_PID, data);
	event->flags = (uint8_t)quick_value(binding, QUICK_FLAGS, data);
	event->address = quick_value(binding, QUICK_ADDRESS, data);
	event->len = (uint32_t)quick_value(binding, QUICK_LEN, data);
	event->work = blank->work | (int32_t)quick_value(binding, QUICK_FIRST_NUMBER, data);
	event->budget = blank->budget | (int32_t)quick_value(binding, QUICK_SECOND_NUMBER, data);
	for (size_t i = 0; i < binding->field_count; i++) {
		const struct bound_field *field = &binding->fields[i];

		store(event, field->to, field->to_size,
		      load_uint(data + field->from, field->from_size, binding->swap));
	}
	if (binding->name_is_dynamic)
		return dynamic_span(binding->dynamic_name, data);
	return binding->fixed_name;
}
