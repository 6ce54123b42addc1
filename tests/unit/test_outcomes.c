// SPDX-License-Identifier: GPL-2.0-or-later
/* Random traffic from a model of the transmit path that knows what became of each packet. */
#include "check.h"

#define SEEDS 150
#define STEPS 400
#define CPUS 3
#define ADDRESSES 24
#define NICS 2
/* A packet is known by its length. Lengths are far enough apart not to pass for VLAN tags. */
#define FIRST_LENGTH 200
#define LENGTH_STEP 32

enum place {
	GONE,
	QDISC,
	ENTERING_DRIVER,
	DRIVER
};

struct packet {
	unsigned skb, len, cpu;
	bool through_vlan;
	uint64_t queued, sent, freed;
	const char *outcome;
	enum place place;
};

/* Packets leave its qdisc, and then its ring, in the order they came. */
struct nic {
	const char *name;
	struct packet *packets[STEPS];
	size_t count, next_to_send, next_to_free;
	/* Between net_dev_start_xmit and net_dev_xmit. */
	struct packet *sending;
};

struct model {
	uint64_t seed, time;
	struct packet packets[STEPS];
	size_t count;
	struct nic nics[NICS];
	bool in_use[ADDRESSES + 1];
};

static uint64_t trace_at(struct model *model, unsigned cpu, const char *event,
			 const struct packet *packet, const char *rest)
{
	model->time += 1 + random_below(&model->seed, 500);
	emit("%" PRIu64 " %u %s %u%s", model->time, cpu, event, packet->skb, rest);
	return model->time;
}

static uint64_t trace_on(struct model *model, const char *event, const struct packet *packet,
			 const char *dev, int rc)
{
	return trace_at(model, packet->cpu, event, packet,
			text_of(" %s %u rc=%d", dev, packet->len, rc));
}

static void release(struct model *model, struct packet *packet, const char *outcome,
		    const char *reason)
{
	packet->freed = trace_at(model, random_below(&model->seed, CPUS),
				 *reason ? "kfree_skb" : "consume_skb", packet, reason);
	packet->outcome = outcome;
	packet->place = GONE;
	model->in_use[packet->skb] = false;
}

static void enqueue(struct model *model, struct nic *nic)
{
	unsigned skb = 1;

	/* Like the slab allocator, it hands out what was freed a moment ago. */
	while (skb <= ADDRESSES && model->in_use[skb])
		skb++;
	if (skb > ADDRESSES)
		return;

	struct packet *packet = &model->packets[model->count];

	model->in_use[skb] = true;
	*packet = (struct packet){ .skb = skb,
				   .len = FIRST_LENGTH + LENGTH_STEP * (unsigned)model->count++,
				   .cpu = random_below(&model->seed, CPUS),
				   .through_vlan = !random_below(&model->seed, 4),
				   .outcome = "in_qdisc",
				   .place = QDISC };
	if (packet->through_vlan) {
		trace_on(model, "net_dev_queue", packet, "vlan7", 0);
		trace_on(model, "net_dev_start_xmit", packet, "vlan7", 0);
	}
	packet->queued = trace_on(model, "net_dev_queue", packet, nic->name, 0);
	if (packet->through_vlan)
		trace_on(model, "net_dev_xmit", packet, "vlan7", 0);
	nic->packets[nic->count++] = packet;
}

static void dequeue(struct model *model, struct nic *nic)
{
	struct packet *packet = nic->packets[nic->next_to_send];
	uint32_t fate = random_below(&model->seed, 10);

	packet->cpu = random_below(&model->seed, CPUS);
	if (fate == 0) {
		release(model, packet, "dropped", " QDISC_DROP");
	} else if (fate == 1) {
		release(model, packet, "segmented", "");
	} else {
		trace_on(model, "net_dev_start_xmit", packet, nic->name, 0);
		if (fate == 2) {
			trace_on(model, "net_dev_xmit", packet, nic->name, 16);
			return;
		}
		packet->place = ENTERING_DRIVER;
		packet->outcome = "in_driver";
		nic->sending = packet;
	}
	nic->next_to_send++;
}

static void finish_sending(struct model *model, struct nic *nic)
{
	if (!nic->sending)
		return;
	nic->sending->sent = trace_on(model, "net_dev_xmit", nic->sending, nic->name, 0);
	nic->sending = NULL;
}

static void complete(struct model *model, struct nic *nic)
{
	while (nic->next_to_free < nic->next_to_send &&
	       nic->packets[nic->next_to_free]->place == GONE)
		nic->next_to_free++;
	if (nic->next_to_free < nic->next_to_send)
		release(model, nic->packets[nic->next_to_free], "freed",
			random_below(&model->seed, 3) ? "" : " NOT_SPECIFIED");
}

static void simulate(struct model *model)
{
	for (size_t step = 0; step < STEPS; step++) {
		struct nic *nic = &model->nics[random_below(&model->seed, NICS)];
		uint32_t action = random_below(&model->seed, 8);

		if (action < 2)
			enqueue(model, nic);
		else if (action < 4)
			complete(model, nic);
		else if (nic->sending)
			finish_sending(model, nic);
		else if (nic->next_to_send < nic->count)
			dequeue(model, nic);
	}
	for (size_t i = 0; i < NICS; i++)
		finish_sending(model, &model->nics[i]);
}

static const char *expected_row(const struct packet *packet)
{
	const char *qdisc = packet->sent ? text_of("%" PRIu64, packet->sent - packet->queued) : "-";
	const char *driver = packet->sent && packet->freed
				     ? text_of("%" PRIu64, elapsed(packet->sent, packet->freed))
				     : "-";

	return text_of("%s %s %s", packet->outcome, qdisc, driver);
}

TEST(outcomes_are_those_of_the_model)
{
	struct intern_table outcomes = { 0 };
	struct scope scope = { 0 };

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		BOOT(.cpus = CPUS, .big_endian = seed % 2, .word_size = seed % 3 ? 8 : 4);

		struct model *model = scope_new(&kernel->scope, struct model);
		unsigned rows[STEPS][2] = { { 0 } };

		model->seed = seed;
		model->nics[0].name = "eth0";
		model->nics[1].name = "eth1";
		simulate(model);
		for (const cJSON *item = at(run_json("tx"), "packets")->child; item;
		     item = item->next) {
			int index = (at(item, "len")->valueint - FIRST_LENGTH) / LENGTH_STEP;
			const struct packet *packet = &model->packets[index];
			bool on_vlan = same_text(at(item, "dev")->valuestring, "vlan7");
			const char *found = row(item, "", "outcome qdisc_ns driver_ns");

			rows[index][on_vlan]++;
			if (!on_vlan && !same_text(found, expected_row(packet)))
				fail_msg("seed %" PRIu64 ", length %u: %s, not %s", seed,
					 packet->len, found, expected_row(packet));
			intern(&scope, &outcomes, packet->outcome, strlen(packet->outcome));
		}
		for (size_t i = 0; i < model->count; i++) {
			assert_int_equal(rows[i][0], 1);
			assert_int_equal(rows[i][1], model->packets[i].through_vlan);
		}
	}
	assert_int_equal(outcomes.by_id.count, 5);
	scope_release(&scope);
}

/* Events in any order at all, as filters, missed frees and lost pages can make them appear. */
static unsigned emit_nonsense(uint64_t seed)
{
	static const char *const events[] = {
		"net_dev_queue", "net_dev_queue", "net_dev_start_xmit", "net_dev_xmit",
		"net_dev_xmit",	 "netif_rx",	  "netif_receive_skb",	"skb_copy_datagram_iovec",
		"consume_skb",	 "kfree_skb",	  "napi_poll",		"net_dev_xmit_timeout",
	};
	static const int codes[] = { 0, 0, 1, 16, -12 };
	unsigned queued = 0;

	for (unsigned time = 1; time <= STEPS; time++) {
		uint32_t event = random_below(&seed, COUNT_OF(events));
		uint32_t cpu = random_below(&seed, 5) == 0;
		uint32_t skb = random_below(&seed, 3);
		uint32_t dev = random_below(&seed, 3);
		uint32_t len = 200 + 14 * random_below(&seed, 2);

		queued += event < 2;
		emit("%u %u %s skbaddr=%u name=eth%u len=%u rc=%d", time, cpu, events[event], skb,
		     dev, len, codes[random_below(&seed, COUNT_OF(codes))]);
	}
	return queued;
}

TEST(outcomes_number_one_for_each_queue_event_whatever_the_trace)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		BOOT(.generation = seed % 3 ? "6.1" : "3.10");
		if (seed % 7 == 0)
			fake_never_enable(kernel, "net_dev_xmit");

		unsigned queued = emit_nonsense(seed);
		const cJSON *json = run_json("tx");
		bool listed[STEPS + 1] = { false };
		int total = 0;

		for (const cJSON *item = at(json, "packets")->child; item; item = item->next) {
			unsigned long time = strtoul(at(item, "time")->valuestring + 2, NULL, 10);

			assert_false(listed[time]);
			listed[time] = true;
		}
		for (const cJSON *count = at(json, "totals.queued")->next; count;
		     count = count->next)
			total += count->valueint;
		assert_int_equal(cJSON_GetArraySize(at(json, "packets")), queued);
		assert_int_equal(total, queued);
	}
}
