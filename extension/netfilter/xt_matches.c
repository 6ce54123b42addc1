// SPDX-License-Identifier: GPL-2.0-or-later
#include <netinet/in.h>

#include <linux/netfilter/xt_addrtype.h>
#include <linux/netfilter/xt_comment.h>
#include <linux/netfilter/xt_connmark.h>
#include <linux/netfilter/xt_conntrack.h>
#include <linux/netfilter/xt_iprange.h>
#include <linux/netfilter/xt_mark.h>
#include <linux/netfilter/xt_multiport.h>
#include <linux/netfilter/xt_state.h>
#include <linux/netfilter/xt_tcpudp.h>

#include "netfilter/xt_build.h"
#include "netfilter/xt_extensions.h"
#include "util/text.h"

#define TCP_FLAGS_OFFSET 13

/* Each returns false, before it has added anything, for what it does not model. */
typedef bool match_reader(const struct xt_build *build);

static const char *format_ports(const struct xt_build *build, const uint16_t range[2])
{
	return range[0] == range[1] ? xt_text(build, "%u", range[0])
				    : xt_text(build, "%u:%u", range[0], range[1]);
}

static void test_ports(const struct xt_build *build, bool is_destination, const uint16_t range[2],
		       bool inverted)
{
	uint16_t first = htons(range[0]), last = htons(range[1]);

	if (!range[0] && range[1] == UINT16_MAX && !inverted)
		return;
	xt_load(build, LOAD_TRANSPORT_HEADER, is_destination ? 2 : 0, 2, NF_DATA_REGISTER);
	xt_compare(build, NULL, &first, &last, 2, inverted,
		   xt_text(build, "--%cport %s", is_destination ? 'd' : 's',
			   format_ports(build, range)));
}

static bool read_tcp(const struct xt_build *build)
{
	struct xt_tcp info;

	if (!xt_copy(build, &info, sizeof(info)) || info.option)
		return false;
	test_ports(build, false, info.spts, info.invflags & XT_TCP_INV_SRCPT);
	test_ports(build, true, info.dpts, info.invflags & XT_TCP_INV_DSTPT);
	if (info.flg_mask || (info.invflags & XT_TCP_INV_FLAGS)) {
		xt_load(build, LOAD_TRANSPORT_HEADER, TCP_FLAGS_OFFSET, 1, NF_DATA_REGISTER);
		xt_compare(
			build, &info.flg_mask, &info.flg_cmp, &info.flg_cmp, 1,
			info.invflags & XT_TCP_INV_FLAGS,
			xt_text(build, "--tcp-flags 0x%02x 0x%02x", info.flg_mask, info.flg_cmp));
	}
	return true;
}

static bool read_udp(const struct xt_build *build)
{
	struct xt_udp info;

	if (!xt_copy(build, &info, sizeof(info)))
		return false;
	test_ports(build, false, info.spts, info.invflags & XT_UDP_INV_SRCPT);
	test_ports(build, true, info.dpts, info.invflags & XT_UDP_INV_DSTPT);
	return true;
}

static bool read_multiport(const struct xt_build *build)
{
	struct scope *scope = build->target->scope;
	struct xt_multiport_v1 info;
	const char *list = "";

	if (build->revision != 1 || !xt_copy(build, &info, sizeof(info)) ||
	    info.flags > XT_MULTIPORT_DESTINATION || info.count > XT_MULTI_PORTS)
		return false;

	struct nf_set *set = scope_new(scope, struct nf_set);

	set->key_length = 2;
	for (size_t i = 0; i < info.count; i++) {
		uint16_t *range = scope_array(scope, 2, uint16_t);

		range[0] = info.ports[i];
		i += info.pflags[i] && i + 1 < info.count;
		range[1] = info.ports[i];
		list = xt_text(build, "%s%s%s", list, *list ? "," : "", format_ports(build, range));
		range[0] = htons(range[0]);
		range[1] = htons(range[1]);
		*vec_push(scope, &set->elements) =
			(struct nf_element){ (uint8_t *)range, .last = (uint8_t *)(range + 1) };
	}
	xt_load(build, LOAD_TRANSPORT_HEADER, info.flags == XT_MULTIPORT_DESTINATION ? 2 : 0, 2,
		NF_DATA_REGISTER);
	xt_add(build, (struct nf_expr){ OP_LOOKUP, .source = NF_DATA_REGISTER,
					.inverted = info.invert, .own_set = set,
					.text = xt_text(build, "-m multiport %s--%cports %s",
							info.invert ? "! " : "",
							info.flags ? 'd' : 's', list) });
	return true;
}

/* `names` has a word for each bit, with "-" for those that have none. */
static void test_any_bit(const struct xt_build *build, enum nf_field field, uint32_t bits,
			 bool inverted, const char *option, const char *names)
{
	const char *list = "";

	for (uint32_t bit = 1; *names; bit <<= 1) {
		int length = (int)strcspn(names, " ");

		if (bits & bit)
			list = xt_text(build, "%s%s%.*s", list, *list ? "," : "", length, names);
		names += length + (names[length] == ' ');
	}
	xt_test_bits(build, field, bits, 0, !inverted, "");
	vec_last(&build->rule->exprs)->text =
		xt_text(build, "-m %s %s%s %s", build->name, inverted ? "! " : "", option, list);
}

#define STATE_NAMES "INVALID ESTABLISHED RELATED NEW - - SNAT DNAT UNTRACKED"

static bool read_conntrack(const struct xt_build *build)
{
	/* The third revision only adds to the second. */
	struct xt_conntrack_mtinfo2 info;

	if (build->revision < 2 || !xt_copy(build, &info, sizeof(info)) ||
	    info.match_flags != XT_CONNTRACK_STATE + (info.match_flags & XT_CONNTRACK_STATE_ALIAS))
		return false;
	test_any_bit(build, LOAD_XT_STATE, info.state_mask, info.invert_flags & XT_CONNTRACK_STATE,
		     "--ctstate", STATE_NAMES);
	return true;
}

static bool read_state(const struct xt_build *build)
{
	struct xt_state_info info;

	if (!xt_copy(build, &info, sizeof(info)))
		return false;
	test_any_bit(build, LOAD_CT_STATE, info.statemask, false, "--state",
		     "INVALID ESTABLISHED RELATED NEW - - UNTRACKED");
	return true;
}

/* xt_connmark_mtinfo1 has the same members. */
static bool read_mark(const struct xt_build *build)
{
	struct xt_mark_mtinfo1 info;

	if (build->revision != 1 || !xt_copy(build, &info, sizeof(info)))
		return false;
	xt_add(build, (struct nf_expr){ .text = xt_text(build, "-m %s", build->name) });
	xt_test_bits(build, same_text(build->name, "mark") ? LOAD_MARK : LOAD_CT_MARK, info.mask,
		     info.mark, info.invert,
		     xt_text(build, "--mark 0x%x/0x%x", info.mark, info.mask));
	return true;
}

static bool read_addrtype(const struct xt_build *build)
{
	static const char names[] =
		"UNSPEC UNICAST LOCAL BROADCAST ANYCAST MULTICAST BLACKHOLE UNREACHABLE PROHIBIT";
	struct xt_addrtype_info_v1 info;

	if (build->revision != 1 || !xt_copy(build, &info, sizeof(info)) ||
	    (info.flags & (XT_ADDRTYPE_LIMIT_IFACE_IN | XT_ADDRTYPE_LIMIT_IFACE_OUT)))
		return false;
	if (info.source)
		test_any_bit(build, LOAD_SADDR_TYPE_BIT, info.source,
			     info.flags & XT_ADDRTYPE_INVERT_SOURCE, "--src-type", names);
	if (info.dest)
		test_any_bit(build, LOAD_DADDR_TYPE_BIT, info.dest,
			     info.flags & XT_ADDRTYPE_INVERT_DEST, "--dst-type", names);
	return true;
}

static void test_address_range(const struct xt_build *build, bool is_destination, const void *first,
			       const void *last, bool inverted)
{
	uint8_t length = build->is_ipv6 ? 16 : 4;
	struct ip_address ends[2] = { { .version = build->is_ipv6 ? 6 : 4 },
				      { .version = build->is_ipv6 ? 6 : 4 } };

	memcpy(ends[0].bytes, first, length);
	memcpy(ends[1].bytes, last, length);
	xt_load(build, LOAD_NETWORK_HEADER,
		(build->is_ipv6 ? 8 : 12) + (is_destination ? length : 0), length,
		NF_DATA_REGISTER);
	xt_compare(build, NULL, first, last, length, inverted,
		   xt_text(build, "--%s-range %s-%s", is_destination ? "dst" : "src",
			   format_address(&ends[0]).text, format_address(&ends[1]).text));
}

static bool read_iprange(const struct xt_build *build)
{
	struct xt_iprange_mtinfo info;

	if (build->revision != 1 || !xt_copy(build, &info, sizeof(info)))
		return false;
	xt_add(build, (struct nf_expr){ .text = "-m iprange" });
	if (info.flags & IPRANGE_SRC)
		test_address_range(build, false, &info.src_min, &info.src_max,
				   info.flags & IPRANGE_SRC_INV);
	if (info.flags & IPRANGE_DST)
		test_address_range(build, true, &info.dst_min, &info.dst_max,
				   info.flags & IPRANGE_DST_INV);
	return true;
}

static bool read_comment(const struct xt_build *build)
{
	const char *comment =
		mask_name(build->target->mask, "text",
			  target_string(build->target, build->data, XT_MAX_COMMENT_LEN));

	xt_add(build, (struct nf_expr){ .text = xt_text(build, "-m comment --comment \"%s\"",
							comment ? comment : "?") });
	return true;
}

void xt_match_read(struct snapshot *snapshot, uint64_t extension, uint64_t data,
		   struct nf_rule *rule)
{
	static const struct {
		const char *names;
		match_reader *read;
	} readers[] = { { "tcp", read_tcp },
			{ "udp", read_udp },
			{ "multiport", read_multiport },
			{ "conntrack", read_conntrack },
			{ "state", read_state },
			{ "mark connmark", read_mark },
			{ "addrtype", read_addrtype },
			{ "iprange", read_iprange },
			{ "comment", read_comment } };
	struct xt_build build = xt_begin(snapshot, "xt_match", extension, data, rule);

	for (size_t i = 0; i < COUNT_OF(readers); i++)
		if (text_in_list(build.name, readers[i].names) && readers[i].read(&build))
			return;
	xt_add(&build,
	       (struct nf_expr){ OP_UNREAD_TEST, .text = xt_text(&build, "-m %s", build.name) });
}
