// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/tc.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>

#include "netdev/programs.h"
#include "util/text.h"

#define MAX_FILTERS 65536
#define MAX_ACTIONS 32

static void read_actions(struct target *target, struct object exts, struct tc_filter *filter)
{
	struct maybe count = object_read(exts, "nr_actions");

	for (uint64_t i = 0; i < count.value && count.value <= MAX_ACTIONS; i++) {
		struct object action = object_find(exts, "actions[#]", i);
		const char *kind = object_text(object_get(action, "ops.kind"));
		int32_t verdict = (int32_t)object_read(action, "tcfa_action").value;

		filter->detail = kind ? scope_printf(target->scope, "action %s", kind) : NULL;
		if (!same_text(kind, "gact"))
			return;

		struct object gact = module_object(target, "act_gact", "tcf_gact_act", "tcf_gact",
						   object_location(action));

		/* It may take another verdict at random. */
		if (!gact.type || object_read(gact, "tcfg_ptype").value)
			return;
		if (verdict == TC_ACT_PIPE)
			continue;
		filter->effect = verdict == TC_ACT_SHOT	    ? TC_DROPS
				 : verdict == TC_ACT_OK	    ? TC_ACCEPTS
				 : verdict == TC_ACT_UNSPEC ? TC_CONTINUES
							    : TC_UNREAD;
		return;
	}
	if (count.known && count.value <= MAX_ACTIONS)
		filter->effect = TC_ACCEPTS;
}

static struct tc_filter read_filter(struct object proto)
{
	struct target *target = proto.target;
	uint64_t root = object_read(proto, "root").value;
	struct tc_filter filter = { .priority = (uint32_t)object_read(proto, "prio").value >> 16,
				    .kind = object_text(object_get(proto, "ops.kind")) };

	target_read(target, object_get(proto, "protocol").address, &filter.ethertype,
		    sizeof(filter.ethertype));
	filter.ethertype = ntohs(filter.ethertype);
	if (same_text(filter.kind, "matchall")) {
		struct object head = module_object(target, "cls_matchall", "mall_classify",
						   "cls_mall_head", root);

		if (!head.type)
			filter.detail = format_missing_types(target->scope, "cls_matchall");
		else if (object_read(head, "flags").value & TCA_CLS_FLAGS_SKIP_SW)
			filter.detail = "in hardware";
		else
			read_actions(target, object_get(head, "exts"), &filter);
	} else if (same_text(filter.kind, "bpf")) {
		struct object program =
			module_object(target, "cls_bpf", "cls_bpf_classify", "cls_bpf_prog", 0);
		struct object head =
			module_object(target, "cls_bpf", "cls_bpf_classify", "cls_bpf_head", root);

		program.address = object_read(head, "plist.next").value -
				  object_offset(program, "link").value;
		filter.detail = program_name(target, object_read(program, "filter").value);
	}
	return filter;
}

/* Since 6.6 the device points into a tcx_entry, which has its programs and its qdisc. */
static struct object read_tcx(struct object entry, struct tc_hook *hook)
{
	struct target *target = entry.target;
	struct object tcx = object_at(target, NULL, "tcx_entry", 0);
	uint64_t bundle = object_read(entry, "parent").value;

	tcx.address = bundle ? bundle - object_offset(tcx, "bundle").value : 0;
	hook->damaged = !known_zero(object_number(entry)) && !object_read(tcx, "miniq").known;
	if (object_read(entry, "parent.count").value)
		*vec_push(target->scope, &hook->filters) = (struct tc_filter){
			.ethertype = ETH_P_ALL,
			.kind = "tcx",
			.detail = program_name(target, object_read(entry, "fp_items[0].prog").value)
		};
	return object_get(tcx, "miniq");
}

struct tc_hook tc_hook_read(struct snapshot *snapshot, const struct net_device *device,
			    bool ingress)
{
	struct target *target = snapshot->target;
	struct object holder = object_at(target, NULL, "net_device", device->address);
	struct object tcx = object_get(holder, ingress ? "tcx_ingress" : "tcx_egress");
	struct tc_hook hook = { 0 };

	if (!field_pointer(target, device->address, ingress ? DEV_TC_INGRESS : DEV_TC_EGRESS))
		return hook;

	struct object mini =
		tcx.type ? read_tcx(tcx, &hook)
			 : object_get(holder, ingress ? "miniq_ingress" : "miniq_egress");

	if (!mini.type) {
		*vec_push(target->scope, &hook.filters) =
			(struct tc_filter){ .ethertype = ETH_P_ALL, .kind = "of this kernel" };
		return hook;
	}
	hook.packets = object_percpu_sum(
		object_pick(mini, "cpu_bstats.packets cpu_bstats.bstats.packets"));
	hook.drops = object_percpu_sum(object_get(mini, "cpu_qstats.drops"));
	for (struct object next = object_get(mini, "filter_list");
	     object_number(next).value && !hook.damaged; next = object_get(next, "next")) {
		*vec_push(target->scope, &hook.filters) = read_filter(next);
		hook.damaged = hook.filters.count > MAX_FILTERS || !vec_last(&hook.filters)->kind;
		/* Keeps the path of the type from growing with the list. */
		next.type = object_get(mini, "filter_list").type;
	}
	return hook;
}

static struct truth netem_drops_all(struct target *target, struct object qdisc)
{
	struct object private = object_get(qdisc, "privdata");
	struct object netem = module_object(target, "sch_netem", "netem_enqueue",
					    "netem_sched_data", private.type ? private.address : 0);
	struct maybe loss = object_read(netem, "loss");

	if (!loss.known)
		return unsure(format_missing_types(target->scope, "sch_netem"));
	if (object_read(netem, "loss_model").value)
		return unsure("its loss model is not evaluated");
	if (loss.value == UINT32_MAX)
		return yes("loss 100%");
	return loss.value ? unsure(scope_printf(target->scope, "it loses %.3g%% at random",
						100.0 * (double)loss.value / UINT32_MAX))
			  : no(NULL);
}

struct truth qdisc_drops_all(struct snapshot *snapshot, const struct qdisc *qdisc)
{
	struct object read = object_at(snapshot->target, NULL, "Qdisc", qdisc->address);

	if (!qdisc->kind)
		return unsure("it is unreadable");
	if (same_text(qdisc->kind, "blackhole"))
		return yes("it drops everything");
	if (text_in_list(qdisc->kind, "pfifo bfifo") && known_zero(object_read(read, "limit")))
		return yes("limit 0");
	if (same_text(qdisc->kind, "netem"))
		return netem_drops_all(snapshot->target, read);
	if (text_in_list(qdisc->kind, "noqueue noop pfifo_fast pfifo bfifo fq fq_codel codel "
				      "fq_pie pie sfq cake red mq mqprio"))
		return no(NULL);
	return unsure("its classes, filters and inner qdiscs are not evaluated");
}
