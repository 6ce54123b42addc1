// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/qdisc_walk.h"

#include "netdev/parts.h"
#include "netdev/skb_lists.h"
#include "netdev/tree.h"
#include "target/object.h"
#include "util/text.h"

#define QDISC_ALIGN 64
#define MAX_QDISCS 1000000
/* The kernel refuses more flows than this for fq_codel, fq_pie and sfq, and more trees for fq. */
#define MAX_FLOWS 65536
#define MAX_FQ_TREES_LOG 18
#define MAX_RING_SLOTS (UINT64_C(1) << 24)
/* A qdisc with this many broken lists is some other memory. */
#define MAX_BREAKS 16
#define MAX_BUCKETS 4096
#define CODEL_SHIFT 10
#define FLOWS_BETWEEN_CANCEL_CHECKS 1024

struct walk {
	struct target *target;
	const struct net_device *device;
	store_sink *sink;
	void *context;
	struct qdisc_store store;
	struct lines mismatches;
	/* Of the root qdisc that is being walked. */
	uint64_t found;
	unsigned breaks;
	const char *problem;
};

static uint64_t pointer(struct object from, const char *path)
{
	return object_number(object_get(from, path)).value;
}

static void add_chain(struct walk *walk, uint64_t first, uint64_t end)
{
	walk->breaks += !skb_chain_collect(walk->target, first, end, &walk->store.skbs);
}

/* A qdisc_skb_head, an sk_buff_head or a bare pointer. Each starts with its first skb. */
static void add_list(struct walk *walk, uint64_t head)
{
	add_chain(walk, target_word(walk->target, head).value, head);
}

static struct addresses nodes_of(struct walk *walk, struct object root)
{
	struct addresses nodes = { 0 };

	walk->breaks += !tree_collect(walk->target, pointer(root, "rb_node"), MAX_QUEUED, &nodes);
	return nodes;
}

static void add_tree(struct walk *walk, struct object root)
{
	struct addresses nodes = nodes_of(walk, root);

	vec_each(node, &nodes)
		*vec_push(walk->target->scope, &walk->store.skbs) =
			field_container(walk->target, *node, SKB_TREE_NODE);
	scope_free(walk->target->scope, nodes.items);
}

/* A count from the dump, or 0 if it is past the limit. */
static uint64_t bounded(struct walk *walk, struct object from, const char *path, uint64_t limit)
{
	uint64_t count = pointer(from, path);

	walk->breaks += count > limit;
	return count > limit ? 0 : count;
}

static bool goes_on(struct walk *walk, uint64_t step, uint64_t count)
{
	return step < count && walk->breaks < MAX_BREAKS && walk->store.skbs.count < MAX_QUEUED &&
	       ((step + 1) % FLOWS_BETWEEN_CANCEL_CHECKS || !target_cancelled(walk->target));
}

/* The slots behind the consumer are cleared in batches, and keep skbs that are gone. */
static void add_ptr_ring(struct walk *walk, struct object ring)
{
	uint64_t size = bounded(walk, ring, "size", MAX_RING_SLOTS);
	uint64_t consumer = pointer(ring, "consumer_head"), producer = pointer(ring, "producer");
	struct object slots = object_get(ring, "queue");

	for (uint64_t i = 0; goes_on(walk, i, size); i++) {
		uint64_t slot = (consumer + i) % size;
		uint64_t skb = object_number(object_element(slots, slot)).value;

		if (!skb || (i && slot == producer % size))
			break;
		*vec_push(walk->target->scope, &walk->store.skbs) = skb;
	}
}

static void walk_pfifo_fast(struct walk *walk, struct object data)
{
	struct object bands = object_get(data, "q");

	for (uint64_t i = 0; i < object_count(bands); i++) {
		struct object band = object_element(bands, i), ring = object_get(band, "ring");

		if (ring.type)
			add_ptr_ring(walk, ring);
		else
			add_list(walk, band.address);
	}
}

static void walk_flows(struct walk *walk, struct object data)
{
	struct object flows = object_get(data, "flows");
	uint64_t count = bounded(walk, data, "flows_cnt", MAX_FLOWS);

	for (uint64_t i = 0; goes_on(walk, i, count); i++)
		add_chain(walk, pointer(object_element(flows, i), "head"), 0);
}

static void add_fq_flow(struct walk *walk, struct object flow)
{
	add_chain(walk, pointer(flow, "head"), 0);
	add_tree(walk, object_get(flow, "t_root"));
}

static void walk_fq(struct walk *walk, struct object data)
{
	struct object flow = object_get(data, "internal");
	uint64_t node_offset = object_get(flow, "fq_node").address - flow.address;
	uint64_t trees = UINT64_C(1) << bounded(walk, data, "fq_trees_log", MAX_FQ_TREES_LOG);

	add_fq_flow(walk, flow);
	for (uint64_t i = 0; goes_on(walk, i, trees); i++) {
		struct addresses nodes = nodes_of(walk, object_find(data, "fq_root[#]", i));

		vec_each(node, &nodes) {
			flow.address = *node - node_offset;
			add_fq_flow(walk, flow);
		}
		scope_free(walk->target->scope, nodes.items);
	}
	/* Before it had a struct for that, it kept no time of its own. */
	if (!target_module_type_size(walk->target, "sch_fq", "fq_skb_cb"))
		walk->store.stamp = NO_STAMP;
}

static void walk_sfq(struct walk *walk, struct object data)
{
	uint64_t count = bounded(walk, data, "maxflows", MAX_FLOWS);

	for (uint64_t i = 0; goes_on(walk, i, count); i++)
		add_list(walk, object_find(data, "slots[#].skblist_next", i).address);
}

static void walk_netem(struct walk *walk, struct object data)
{
	add_chain(walk, pointer(data, "t_head"), 0);
	add_tree(walk, object_get(data, "t_root"));
}

static void walk_htb(struct walk *walk, struct object data)
{
	add_list(walk, object_get(data, "direct_queue").address);
}

/* Any other kind keeps its packets in Qdisc.q, or in qdiscs below it. */
static const struct qdisc_kind {
	const char *name, *module, *type;
	void (*walk)(struct walk *walk, struct object data);
	enum qdisc_stamp stamp;
} kinds[] = {
	{ "pfifo_fast", NULL, "pfifo_fast_priv", walk_pfifo_fast, NO_STAMP },
	{ "fq_codel", "sch_fq_codel", "fq_codel_sched_data", walk_flows, ENQUEUE_TIME },
	{ "codel", NULL, NULL, NULL, ENQUEUE_TIME },
	{ "fq_pie", "sch_fq_pie", "fq_pie_sched_data", walk_flows, NO_STAMP },
	{ "fq", "sch_fq", "fq_sched_data", walk_fq, EARLIEST_DEPARTURE },
	{ "sfq", "sch_sfq", "sfq_sched_data", walk_sfq, NO_STAMP },
	{ "netem", "sch_netem", "netem_sched_data", walk_netem, DUE_TIME },
	{ "htb", "sch_htb", "htb_sched", walk_htb, NO_STAMP },
};

static uint64_t private_data(struct target *target, uint64_t qdisc)
{
	struct object object = object_at(target, NULL, "Qdisc", qdisc);
	struct object member = object_get(object, "privdata");

	if (member.type || !object.type)
		return member.address;
	return qdisc + (object.type->shape.size + QDISC_ALIGN - 1) / QDISC_ALIGN * QDISC_ALIGN;
}

static void walk_kind(struct walk *walk, const struct qdisc_kind *kind)
{
	struct target *target = walk->target;
	uint64_t qdisc = walk->store.qdisc;

	walk->store.stamp = kind->stamp;
	if (!kind->type)
		return;

	struct type_home home = { kind->module, NULL, field_pointer(target, qdisc, QDISC_ENQUEUE) };
	struct object data = object_at(target, &home, kind->type, private_data(target, qdisc));

	if (data.type)
		kind->walk(walk, data);
	else if (kind->module)
		walk->problem = scope_printf(target->scope, "`mod -s %s` loads the types of %s",
					     kind->module, kind->name);
}

/* As tc has it. A qdisc that its parent made has no handle, and goes by its class. */
static const char *format_handle(struct target *target, uint64_t qdisc)
{
	uint64_t handle = field_read(target, qdisc, QDISC_HANDLE).value >> 16;
	uint64_t parent = field_read(target, qdisc, QDISC_PARENT).value;

	if (handle)
		return scope_printf(target->scope, " %" PRIx64 ":", handle);
	if (parent >> 16 && parent != UINT32_MAX)
		return scope_printf(target->scope, " under %" PRIx64 ":%" PRIx64, parent >> 16,
				    parent & 0xffff);
	return "";
}

static void pass_on(struct walk *walk, const char *part, const struct qdisc *qdisc)
{
	struct qdisc_store *store = &walk->store;

	if (store->skbs.count) {
		store->name = scope_printf(walk->target->scope, "%s%s%s", part, qdisc->kind,
					   format_handle(walk->target, qdisc->address));
		walk->sink(walk->context, store);
	}
	walk->found += store->skbs.count;
	store->skbs.count = 0;
}

/* Senders leave their skbs here, newest first, for whoever holds the lock. They are not counted. */
static void walk_deferred(struct walk *walk, const struct qdisc *qdisc)
{
	struct addresses *skbs = &walk->store.skbs;

	add_list(walk, field_address(walk->target, qdisc->address, QDISC_DEFERRED));
	for (size_t i = 0; i < skbs->count / 2; i++) {
		uint64_t newer = skbs->items[i];

		skbs->items[i] = skbs->items[skbs->count - 1 - i];
		skbs->items[skbs->count - 1 - i] = newer;
	}
	walk->store.stamp = NO_STAMP;
	walk->found -= skbs->count;
	pass_on(walk, "defer_list of ", qdisc);
}

static void walk_qdisc(struct walk *walk, const struct qdisc *qdisc)
{
	struct target *target = walk->target;

	walk->breaks += !qdisc->kind;
	if (!qdisc->kind)
		return;
	walk->store.qdisc = qdisc->address;
	walk->store.stamp = NO_STAMP;
	/* These were taken out already, and are the next to go. */
	add_list(walk, field_address(target, qdisc->address, QDISC_REQUEUED));
	pass_on(walk, "gso_skb of ", qdisc);
	add_list(walk, field_address(target, qdisc->address, QDISC_BAD_TXQ));
	pass_on(walk, "skb_bad_txq of ", qdisc);
	add_list(walk, field_address(target, qdisc->address, QDISC_QUEUE));
	for (size_t i = 0; i < COUNT_OF(kinds) && !known_zero(qdisc->packets); i++)
		if (same_text(qdisc->kind, kinds[i].name))
			walk_kind(walk, &kinds[i]);
	pass_on(walk, "", qdisc);
	walk_deferred(walk, qdisc);
}

/* A device that is being stopped has the no-op qdisc in front of its own. */
static uint64_t root_of(struct target *target, uint64_t queue)
{
	return field_pointer(target, queue, TXQ_OWN_QDISC);
}

struct descendant {
	uint64_t address, parent;
};

struct descendants {
	struct descendant *items;
	size_t count, capacity;
};

static int by_parent(const void *a, const void *b)
{
	return compare_u64(((const struct descendant *)a)->parent,
			   ((const struct descendant *)b)->parent);
}

/*
 * The device hashes every qdisc below its root, whatever their parents are. Returns a map from
 * each queue's own qdisc to those under it.
 */
static struct map find_descendants(struct target *target, const struct net_device *device)
{
	struct object object = object_at(target, NULL, "net_device", device->address);
	struct object table = object_get(object, "qdisc_hash");
	struct map by_root = { 0 }, seen = { 0 };

	if (!table.type)
		table = object_get(object, "extended.qdisc_hash");
	for (uint64_t i = 0; i < min_u64(object_count(table), MAX_BUCKETS); i++) {
		for (uint64_t node = pointer(object_element(table, i), "first");
		     node && seen.count < MAX_QDISCS && map_mark(target->scope, &seen, node);
		     node = target_word(target, node).value) {
			uint64_t qdisc = field_container(target, node, QDISC_HASH_NODE);
			uint64_t root = root_of(target, field_pointer(target, qdisc, QDISC_TXQ));
			struct descendants *others = map_get(&by_root, root);

			if (!root || root == qdisc)
				continue;
			if (!others) {
				others = scope_new(target->scope, struct descendants);
				map_put(target->scope, &by_root, root, others);
			}
			*vec_push(target->scope, others) = (struct descendant){
				qdisc, field_read(target, qdisc, QDISC_PARENT).value
			};
		}
	}
	map_clear(target->scope, &seen);
	return by_root;
}

static void walk_root(struct walk *walk, uint64_t address, struct descendants *others)
{
	struct qdisc root = qdisc_read(walk->target, address);

	walk->found = 0;
	walk->breaks = 0;
	walk->problem = NULL;
	walk_qdisc(walk, &root);
	if (others) {
		vec_sort(others, by_parent);
		vec_each(other, others) {
			struct qdisc qdisc = qdisc_read(walk->target, other->address);

			walk_qdisc(walk, &qdisc);
		}
	}
	if (root.packets.known && root.packets.value == walk->found && !walk->breaks)
		return;
	lines_add(
		walk->target->scope, &walk->mismatches,
		"%s: qdisc %s 0x%" PRIx64 " counts %s packet%s, and %" PRIu64 " were found: %s",
		walk->device->name, root.kind ? root.kind : "?", address,
		format_number(root.packets).text, plural(root.packets.value), walk->found,
		walk->problem ? walk->problem
		: walk->breaks
			? "a list is broken, or not in the dump"
			: "a CPU was changing it, or a qdisc there has a queue of an unknown kind");
}

struct lines qdiscs_walk(struct snapshot *snapshot, const struct net_device *device,
			 store_sink *sink, void *context)
{
	struct target *target = snapshot->target;
	struct walk walk = { .target = target, .device = device, .sink = sink, .context = context };
	struct map descendants = find_descendants(target, device), roots = { 0 };

	vec_each(queue, &device->queues) {
		uint64_t root = root_of(target, queue->address);

		if (!root)
			root = queue->qdisc.address;
		walk.store.queue =
			device->queues.count > 1 && !queue->qdisc.shared ? queue->index : NO_INDEX;
		if (map_mark(target->scope, &roots, root) && !target_cancelled(target))
			walk_root(&walk, root, map_get(&descendants, root));
	}
	scope_free(target->scope, walk.store.skbs.items);
	map_clear(target->scope, &roots);
	return walk.mismatches;
}

uint64_t qdisc_skb_age(const struct snapshot *snapshot, enum qdisc_stamp stamp, uint64_t skb)
{
	struct target *target = snapshot->target;
	uint64_t at = field_address(target, skb, SKB_QDISC_DATA);

	if (stamp == EARLIEST_DEPARTURE)
		return clock_monotonic_age(snapshot, target_uint(target, at, 8).value);
	if (stamp != ENQUEUE_TIME || !snapshot->monotonic.known)
		return NO_TIME;

	/* It wraps after 73 minutes, so the true age may be that much more. */
	struct maybe time = target_uint(target, at, 4);
	uint64_t latest = snapshot->monotonic.value + TIMEKEEPER_CLOCK_ERROR;
	uint64_t before = (uint64_t)(uint32_t)((latest >> CODEL_SHIFT) - time.value) << CODEL_SHIFT;

	return time.known && before < latest ? clock_monotonic_age(snapshot, latest - before)
					     : NO_TIME;
}
