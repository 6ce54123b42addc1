// SPDX-License-Identifier: GPL-2.0-or-later
#include <netinet/in.h>

#include <linux/netfilter/nf_nat.h>
#include <linux/netfilter/xt_CT.h>
#include <linux/netfilter/xt_NFQUEUE.h>
#include <linux/netfilter/xt_connmark.h>
#include <linux/netfilter/xt_mark.h>

#include "netfilter/xt_build.h"
#include "netfilter/xt_extensions.h"
#include "util/text.h"

#define FIRST NF_DATA_REGISTER
#define SECOND (NF_DATA_REGISTER + NF_VALUE_BYTES)

/* Each returns false, before it has added anything, for what it does not model. */
typedef bool target_reader(const struct xt_build *build);

static bool read_reject(const struct xt_build *build)
{
	xt_add(build,
	       (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_DROP, .text = "-j REJECT" });
	return true;
}

static bool read_harmless(const struct xt_build *build)
{
	xt_add(build, (struct nf_expr){ .text = xt_text(build, "-j %s", build->name) });
	return true;
}

static bool read_mark(const struct xt_build *build)
{
	struct xt_mark_tginfo2 info;

	if (build->revision != 2 || !xt_copy(build, &info, sizeof(info)))
		return false;
	xt_load(build, LOAD_MARK, 0, 4, FIRST);
	xt_mask(build, FIRST, ~info.mask, info.mark);
	xt_add(build, (struct nf_expr){ OP_SET_MARK, .source = FIRST, .length = 4,
					.text = xt_text(build, "-j MARK --set-xmark 0x%x/0x%x",
							info.mark, info.mask) });
	return true;
}

static bool read_connmark(const struct xt_build *build)
{
	/* The second revision has a shift's direction and its count before the mode. */
	struct {
		uint32_t ctmark, ctmask, nfmask;
		uint8_t bytes[4];
	} info;

	if (!xt_copy(build, &info, sizeof(info)) || (build->revision == 2 && info.bytes[1]))
		return false;

	uint8_t mode = info.bytes[build->revision == 2 ? 2 : 0];
	bool restores = mode == XT_CONNMARK_RESTORE;

	xt_load(build, LOAD_CT_MARK, 0, 4, FIRST);
	xt_mask(build, FIRST, restores ? info.ctmask : ~info.ctmask,
		mode == XT_CONNMARK_SET ? info.ctmark : 0);
	xt_load(build, LOAD_MARK, 0, 4, SECOND);
	xt_mask(build, SECOND,
		restores		   ? ~info.nfmask
		: mode == XT_CONNMARK_SAVE ? info.nfmask
					   : 0,
		0);
	xt_add(build,
	       (struct nf_expr){ OP_XOR, .source = SECOND, .destination = FIRST, .length = 4 });
	xt_add(build, (struct nf_expr){
			      restores ? OP_SET_MARK : OP_SET_CT_MARK, .source = FIRST, .length = 4,
			      .text = restores ? "-j CONNMARK --restore-mark"
				      : mode == XT_CONNMARK_SAVE
					      ? "-j CONNMARK --save-mark"
					      : xt_text(build, "-j CONNMARK --set-xmark 0x%x/0x%x",
							info.ctmark, info.ctmask) });
	return true;
}

/* IPv4's first revision has a struct of its own, and the third only adds to the second. */
static bool copy_range(const struct xt_build *build, struct nf_nat_range *range)
{
	struct nf_nat_ipv4_multi_range_compat old;

	if (build->is_ipv6 || build->revision)
		return xt_copy(build, range, sizeof(*range));
	if (!xt_copy(build, &old, sizeof(old)))
		return false;
	*range = (struct nf_nat_range){ old.range[0].flags,
					{ .ip = old.range[0].min_ip },
					{ .ip = old.range[0].max_ip },
					old.range[0].min,
					old.range[0].max };
	return true;
}

static bool read_nat(const struct xt_build *build)
{
	struct nf_nat_range range;

	if (!copy_range(build, &range) ||
	    (range.flags & ~(NF_NAT_RANGE_MAP_IPS | NF_NAT_RANGE_PROTO_SPECIFIED |
			     NF_NAT_RANGE_PROTO_RANDOM_ALL | NF_NAT_RANGE_PERSISTENT)))
		return false;

	bool has_address = range.flags & NF_NAT_RANGE_MAP_IPS,
	     has_port = range.flags & NF_NAT_RANGE_PROTO_SPECIFIED;
	enum nf_nat nat = same_text(build->name, "SNAT")       ? NAT_SOURCE
			  : same_text(build->name, "DNAT")     ? NAT_DESTINATION
			  : same_text(build->name, "REDIRECT") ? NAT_REDIRECT
							       : NAT_MASQUERADE;
	/* SNAT and DNAT serve both families, and iptables leaves the rest of the union empty. */
	struct ip_address to = { .version = range.min_addr.all[1] || range.min_addr.all[2] ||
							    range.min_addr.all[3]
						    ? 6
						    : 4 };
	const char *text = xt_text(build, "-j %s", build->name);

	memcpy(to.bytes, &range.min_addr, sizeof(to.bytes));
	memcpy(xt_add(build, (struct nf_expr){ OP_IMMEDIATE, .destination = FIRST, .length = 16 })
		       ->first,
	       to.bytes, 16);
	memcpy(xt_add(build, (struct nf_expr){ OP_IMMEDIATE, .destination = SECOND, .length = 2 })
		       ->first,
	       &range.min_proto, 2);
	if (has_address)
		text = xt_text(build, "%s --to-%s %s", text,
			       nat == NAT_SOURCE ? "source" : "destination",
			       (has_port ? format_endpoint(&to, ntohs(range.min_proto.all))
					 : format_address(&to))
				       .text);
	else if (has_port)
		text = xt_text(build, "%s --to-ports %u", text, ntohs(range.min_proto.all));
	xt_add(build,
	       (struct nf_expr){ OP_NAT, .nat = nat, .source = has_address ? FIRST : 0,
				 .destination = has_port ? SECOND : 0,
				 .picks_address = memcmp(range.min_addr.all, range.max_addr.all,
							 sizeof(range.min_addr.all)) != 0,
				 .picks_port = range.min_proto.all != range.max_proto.all ||
					       (range.flags & NF_NAT_RANGE_PROTO_RANDOM_ALL),
				 .text = text });
	return true;
}

/* Each revision adds a member to the one before. */
static bool read_nfqueue(const struct xt_build *build)
{
	struct xt_NFQ_info_v3 info = { .queues_total = 1 };

	if (!xt_copy(build, &info, min_u64(2 * (build->revision + 1), sizeof(info))))
		return false;

	bool bypasses = info.flags & NFQ_FLAG_BYPASS;

	xt_add(build,
	       (struct nf_expr){
		       OP_VERDICT,
		       .verdict = { RULE_QUEUE, 0, info.queuenum, info.queues_total, bypasses },
		       .text = xt_text(build, "-j NFQUEUE --queue-num %u%s", info.queuenum,
				       bypasses ? " --queue-bypass" : "") });
	return true;
}

static bool read_ct(const struct xt_build *build)
{
	struct xt_ct_target_info info = { .flags = XT_CT_NOTRACK };

	if (same_text(build->name, "CT") && (!xt_copy(build, &info, sizeof(info)) || info.zone ||
					     info.flags > (XT_CT_NOTRACK | XT_CT_NOTRACK_ALIAS)))
		return false;
	xt_add(build, (struct nf_expr){ info.flags & XT_CT_NOTRACK ? OP_NOTRACK : OP_NO_EFFECT,
					.text = info.flags & XT_CT_NOTRACK ? "-j CT --notrack"
									   : "-j CT" });
	return true;
}

void xt_target_read(struct snapshot *snapshot, uint64_t extension, uint64_t data,
		    struct nf_rule *rule)
{
	static const struct {
		const char *names;
		target_reader *read;
	} readers[] = {
		{ "REJECT", read_reject },
		{ "LOG NFLOG TRACE AUDIT TCPMSS CHECKSUM CLASSIFY SECMARK CONNSECMARK SET TEE",
		  read_harmless },
		{ "MARK", read_mark },
		{ "CONNMARK", read_connmark },
		{ "SNAT DNAT MASQUERADE REDIRECT", read_nat },
		{ "NFQUEUE", read_nfqueue },
		{ "CT NOTRACK", read_ct }
	};
	struct xt_build build = xt_begin(snapshot, "xt_target", extension, data, rule);

	for (size_t i = 0; i < COUNT_OF(readers); i++)
		if (text_in_list(build.name, readers[i].names) && readers[i].read(&build))
			return;
	xt_add(&build, (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_UNREAD,
					 .text = xt_text(&build, "-j %s", build.name) });
}
