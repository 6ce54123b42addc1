// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/parts.h"
#include "util/text.h"

#define QDISC_PER_CPU_STATS 0x20
#define QDISC_LOCKLESS 0x100
#define QDISC_SCHEDULED 1
#define QUEUE_STATE_BITS 7
#define MAX_PRIV_SIZE 4096
/* More packets, bytes in flight or timeouts than this are damage. */
#define MAX_COUNTED (UINT64_C(1) << 30)

/* Per-CPU counts go below zero when a packet leaves on another CPU; only their sum is sane. */
static struct maybe sum_over_cpus(struct target *target, struct maybe stats, enum field counter)
{
	uint32_t sum = 0;

	for (uint32_t cpu = 0; cpu < target->cpu_count; cpu++) {
		struct maybe part = field_read(target, target_percpu(target, stats, cpu), counter);

		if (!part.known)
			return UNKNOWN;
		sum += (uint32_t)part.value;
	}
	return known((int32_t)sum < 0 && counter != QSTATS_DROPS ? 0 : sum);
}

/* The timer lies somewhere in a module's private data, and is known by its function. */
static struct maybe watchdog_is_armed(struct target *target, uint64_t qdisc)
{
	uint64_t function = target_symbol(target, "qdisc_watchdog").value;
	uint64_t size =
		field_read(target, field_pointer(target, qdisc, QDISC_OPS), QDISC_PRIV_SIZE).value;
	uint64_t start = qdisc + target_type_size(target, "Qdisc");

	for (uint64_t at = start; function && at - start < min_u64(size, MAX_PRIV_SIZE);
	     at += target->word_size)
		if (target_word(target, at).value == function)
			return field_read(target, field_container(target, at, HRTIMER_FUNCTION),
					  HRTIMER_STATE);
	return UNKNOWN;
}

struct qdisc qdisc_read(struct target *target, uint64_t address)
{
	struct qdisc qdisc = { .address = address };

	qdisc.kind = field_chars(target, field_pointer(target, address, QDISC_OPS), QDISC_KIND);
	if (!qdisc.kind || !*qdisc.kind)
		return (struct qdisc){ .address = address };

	uint64_t flags = field_read(target, address, QDISC_FLAGS).value;
	uint64_t stats = field_address(target, address, QDISC_STATS);

	qdisc.packets = field_read(target, address, QDISC_LENGTH);
	qdisc.bytes = field_read(target, stats, QSTATS_BYTES);
	qdisc.drops = field_read(target, stats, QSTATS_DROPS);
	if ((flags & QDISC_PER_CPU_STATS) && qdisc.packets.value <= MAX_COUNTED) {
		struct maybe per_cpu = field_read(target, address, QDISC_CPU_STATS);

		qdisc.packets = sum_over_cpus(target, per_cpu, QSTATS_LENGTH);
		qdisc.bytes = sum_over_cpus(target, per_cpu, QSTATS_BYTES);
		qdisc.drops = sum_over_cpus(target, per_cpu, QSTATS_DROPS);
	}
	if (qdisc.packets.value > MAX_COUNTED)
		return (struct qdisc){ .address = address, .kind = qdisc.kind };
	/* A classful shaper may be waiting for the timer of a child instead. */
	if (qdisc.packets.value && text_in_list(qdisc.kind, "fq cake"))
		qdisc.timer_armed = watchdog_is_armed(target, address);
	qdisc.scheduled = field_read(target, address, QDISC_STATE);
	qdisc.scheduled.value &= QDISC_SCHEDULED;
	qdisc.running = field_read(target, address, QDISC_RUNNING);
	qdisc.running.value &= 1;
	/* With PREEMPT_RT a spinlock is a mutex, whose first bytes are an inner lock. */
	if ((flags & QDISC_LOCKLESS) && field_exists(target, MUTEX_RT_BASE))
		qdisc.running = field_read(target, address, QDISC_RT_RUNNING);
	else if ((flags & QDISC_LOCKLESS) && field_exists(target, QDISC_LOCKLESS_RUNNING))
		qdisc.running = field_read(target, address, QDISC_LOCKLESS_RUNNING);
	return qdisc;
}

static void read_queue(struct snapshot *snapshot, struct net_device *device, struct tx_queue *queue)
{
	struct target *target = snapshot->target;
	uint64_t address = queue->address;
	struct maybe lock_owner = field_read(target, address, TXQ_LOCK_OWNER);
	struct maybe completed = field_read(target, address, TXQ_BQL_COMPLETED);
	uint64_t qdisc = field_pointer(target, address, TXQ_QDISC);
	struct tx_queue *previous = queue->index ? queue - 1 : NULL;

	queue->state = field_read(target, address, TXQ_STATE);
	if (queue->state.value > QUEUE_STATE_BITS)
		queue->state = UNKNOWN;
	queue->timeouts = field_read(target, address, TXQ_TIMEOUTS);
	queue->lock_owner = lock_owner.known ? (int32_t)lock_owner.value : NO_INDEX;
	/* Some old drivers stamp the device instead of the queue. */
	queue->trans_start_age =
		min_u64(clock_age(snapshot, field_read(target, address, TXQ_TRANS_START)),
			clock_age(snapshot, field_read(target, device->address, DEV_TRANS_START)));
	queue->bql_limit = field_read(target, address, TXQ_BQL_LIMIT);
	queue->bytes_in_flight = field_read(target, address, TXQ_BQL_QUEUED);
	if (completed.known)
		queue->bytes_in_flight.value =
			(uint32_t)(queue->bytes_in_flight.value - completed.value);
	queue->bql_completed = completed;
	queue->napi = field_pointer(target, address, TXQ_NAPI);
	if (queue->bytes_in_flight.value > MAX_COUNTED || queue->timeouts.value > MAX_COUNTED ||
	    !clock_is_possible(snapshot, field_read(target, address, TXQ_TRANS_START))) {
		queue->state = queue->timeouts = queue->bytes_in_flight = UNKNOWN;
		queue->trans_start_age = NO_TIME;
	}
	if (previous && previous->qdisc.address == qdisc) {
		previous->qdisc.shared = true;
		queue->qdisc = previous->qdisc;
	} else {
		queue->qdisc = qdisc_read(target, qdisc);
	}
}

void queues_read(struct snapshot *snapshot, struct net_device *device)
{
	struct target *target = snapshot->target;
	uint64_t first = field_pointer(target, device->address, DEV_QUEUES);
	size_t stride =
		device->queue_count.value > 1 ? target_type_size(target, "netdev_queue") : 0;
	bool uses_bql = false;

	for (uint32_t index = 0; index < device->queue_count.value; index++) {
		struct tx_queue *queue = vec_push(target->scope, &device->queues);

		*queue = (struct tx_queue){ .address = first + index * stride,
					    .index = (int32_t)index,
					    .lock_owner = NO_INDEX,
					    .trans_start_age = NO_TIME };
		/* Each queue points back at its device; what does not is some other memory. */
		if (field_pointer(target, queue->address, TXQ_DEV) == device->address)
			read_queue(snapshot, device, queue);
		device->damaged |= !queue->state.known || !queue->qdisc.packets.known;
		/* A reset clears the counts, and leaves the adjusted limit. */
		uses_bql |= queue->state.known &&
			    (field_read(target, queue->address, TXQ_BQL_QUEUED).value ||
			     field_read(target, queue->address, TXQ_BQL_ADJUSTED).value);
		if (index % 256 == 255 && target_cancelled(target))
			break;
	}
	vec_each(queue, &device->queues)
		if (!uses_bql)
			queue->bytes_in_flight = queue->bql_limit = queue->bql_completed = UNKNOWN;
}

uint64_t device_most_bytes_held(struct target *target, const struct net_device *device)
{
	uint64_t first = field_pointer(target, device->address, DEV_QUEUES);
	size_t stride = target_type_size(target, "netdev_queue");
	uint64_t bytes = 0;

	for (uint32_t index = 0; index < device->queue_count.value; index++) {
		uint64_t queue = first + index * stride;
		struct maybe state = field_read(target, queue, TXQ_STATE);
		uint64_t queued = field_read(target, queue, TXQ_BQL_QUEUED).value;

		if (!state.known || (state.value && !queued))
			return UINT64_MAX;
		bytes += (uint32_t)(queued - field_read(target, queue, TXQ_BQL_COMPLETED).value);
	}
	return bytes;
}

bool qdisc_conserves_work(const struct qdisc *qdisc)
{
	return text_in_list(qdisc->kind, "pfifo_fast pfifo bfifo pfifo_head_drop fq_codel codel "
					 "sfq fq_pie pie choke hhf");
}

bool qdisc_drops_on_purpose(const struct qdisc *qdisc)
{
	return text_in_list(qdisc->kind, "fq_codel codel fq_pie pie dualpi2 cake red gred sfb "
					 "choke netem noop blackhole etf taprio");
}

bool queue_is_stopped(const struct tx_queue *queue)
{
	return queue->state.value & (QUEUE_DRV_XOFF | QUEUE_STACK_XOFF);
}

const char *queue_state_names(const struct tx_queue *queue)
{
	static const char *const names[QUEUE_STATE_BITS + 1] = {
		"running", "DRV_XOFF",	      "STACK_XOFF",	   "DRV_XOFF|STACK_XOFF",
		"FROZEN",  "DRV_XOFF|FROZEN", "STACK_XOFF|FROZEN", "DRV_XOFF|STACK_XOFF|FROZEN",
	};

	return queue->state.known ? names[queue->state.value] : "unknown";
}
