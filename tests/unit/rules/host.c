// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/host.h"

#include "cli/options.h"
#include "cli/resolve.h"
#include "report/views.h"
#include "rules/built.h"

#define MAX_DEVICES_BUILT 24
#define SIBLINGS 63
#define CONTAINER_CPU 3
#define CONTAINER_NETNS 4026532200U
#define FIRST_IRQ 40

struct snapshot *host;
struct net_device *eth0;

struct built built;

struct task task_named(int32_t pid, const char *comm)
{
	return (struct task){ .address = new_address(),
			      .pid = pid,
			      .comm = comm,
			      .state = 'R',
			      .idle_for = NO_TIME,
			      .running_for = NO_TIME,
			      .waiting_for = NO_TIME };
}

static struct net_device *add_device(const char *name, const char *driver, uint32_t queues)
{
	struct devices *devices = host->devices;
	struct net_device *device = &devices->all.items[devices->all.count++];

	uint64_t address = fake_new(kernel, "net_device");

	/* Telling devices of one name apart reads their lists of NAPIs. */
	fake_list_init(kernel, fake_at(kernel, address, "net_device.napi_list"));
	*device = (struct net_device){ .address = address,
				       .name = name,
				       .driver = driver,
				       .net = devices->host_net,
				       .namespace = devices->host_netns,
				       .ifindex = known(devices->all.count),
				       .queue_count = known(queues),
				       .up = known(1),
				       .present = known(1),
				       .carrier = known(1),
				       .xdp_is_known = true,
				       .link.addresses_known = true,
				       .is_noqueue = true };
	for (uint32_t index = 0; index < queues; index++)
		*vec_push(SCOPE, &device->queues) =
			(struct tx_queue){ .address = new_address(),
					   .index = (int32_t)index,
					   .lock_owner = NO_INDEX,
					   .state = known(0),
					   .timeouts = known(0),
					   .trans_start_age = NO_TIME,
					   .qdisc = { new_address(), "noqueue", false, known(0),
						      known(0), known(0), known(0), known(0) } };
	return device;
}

struct net_device *add_nic(const char *name, const char *bus_address, uint32_t queues)
{
	struct net_device *device = add_device(name, "acme", queues);

	device->bus_address = bus_address;
	device->is_noqueue = false;
	device->watchdog_period = 5 * SECOND;
	device->hardware.rx_missed = known(0);
	device->link.counters_table.searched = true;
	vec_each(queue, &device->queues) {
		int32_t irq = FIRST_IRQ + 100 * (int32_t)(device->ifindex.value - 2) + queue->index;

		queue->qdisc.kind = "fq_codel";
		queue->trans_start_age = 10 * MS;
		queue->bytes_in_flight = known(0);
		queue->bql_completed = known(1000000);
		queue->napi = fake_napi(kernel, device->address);
		*vec_push(SCOPE, &device->napis) = (struct napi){ .address = queue->napi,
								  .poll = "acme_poll",
								  .state_names = "idle",
								  .state = known(0),
								  .linked = known(0),
								  .listed_on_cpu = NO_INDEX,
								  .irq = irq };
		*vec_push(SCOPE, &device->irqs) =
			(struct irq_line){ .address = new_address(),
					   .number = irq,
					   .name = text_of("acme_comp%d", queue->index),
					   .cpu = queue->index < (int32_t)built.own_queues
							  ? queue->index % 2
							  : SIBLING_CPU,
					   .depth = known(0),
					   .count = known(5000),
					   .unhandled = known(0) };
	}
	return device;
}

struct net_device *add_upper(const char *name, const char *kind, struct net_device *lower)
{
	struct net_device *upper = add_device(name, kind, 1);

	if (same_text(kind, "bond")) {
		upper->link.bond = scope_new(SCOPE, struct bond);
		upper->link.bond->table.known = true;
	}
	add_lower(upper, lower);
	return upper;
}

void add_lower(struct net_device *upper, struct net_device *lower)
{
	*vec_push(SCOPE, &upper->lowers) = lower;
	*vec_push(SCOPE, &lower->uppers) = upper;
	if (upper->link.bond)
		vec_push(SCOPE, &upper->link.bond->ports)->device = lower;
}

struct net_device *with_address(struct net_device *device, uint8_t subnet)
{
	*vec_push(SCOPE, &device->link.addresses) = (struct link_address){ ipv4(subnet, 1), 24, 0 };
	return device;
}

struct net_device *add_container(void)
{
	struct net_device *outer = add_device("veth0", "veth", 1),
			  *inner = add_device("eth0", "veth", 1);

	inner->net = new_address();
	inner->namespace = known(CONTAINER_NETNS);
	inner->peer = outer;
	outer->peer = inner;
	return inner;
}

struct ring *add_ring(bool tx, int32_t queue, uint64_t outstanding, uint64_t done)
{
	struct ring *ring = vec_push(SCOPE, &eth0->hardware.rings);

	*ring = (struct ring){ .address = new_address(),
			       .name = text_of("%s.%d", tx ? "tx" : "rx", queue),
			       .check = "struct acme_ring",
			       .tx = tx,
			       .queue = queue,
			       .size = 256,
			       .producer = known(outstanding),
			       .consumer = known(0),
			       .outstanding = known(outstanding),
			       .done = known(done),
			       .oldest_age = NO_TIME,
			       .napi = napi_of(queue)->address,
			       .irq = irq_of(queue)->number };
	return ring;
}

struct holders held_by(char state, uint64_t idle_for)
{
	struct process *process = scope_new(SCOPE, struct process);
	struct holders holders = { 0 };

	*process = (struct process){ 700, "server", .blocked = NULL };
	*vec_push(SCOPE, &process->threads) = task_named(700, "server");
	process->threads.items->state = state;
	process->threads.items->idle_for = idle_for;
	process->blocked = state == 'D' ? process->threads.items : NULL;
	vec_push(SCOPE, &holders)->process = process;
	return holders;
}

struct inet_socket *add_full_socket(const char *protocol, char reader_state, uint64_t idle_for)
{
	bool is_tcp = same_text(protocol, "TCP");

	*vec_push(SCOPE, &host->inet.all) =
		(struct inet_socket){ .address = new_address(),
				      .net = eth0->net,
				      .netns = eth0->namespace,
				      .is_tcp = is_tcp,
				      .state = is_tcp ? SOCKET_ESTABLISHED : SOCKET_CLOSE,
				      .sport = 7000,
				      .rmem = 200000,
				      .rcvbuf = 200000,
				      .drops = known(0),
				      .is_full = true,
				      .ingress = eth0,
				      .closed_for = NO_TIME,
				      .holders = held_by(reader_state, idle_for) };
	return vec_last(&host->inet.all);
}

void add_connections(const struct net_device *device, unsigned count, enum health health,
		     uint8_t gateway)
{
	static const uint64_t unheard[] = { 18 * SECOND, 200 * MS, 3000 * SECOND };

	while (count--) {
		struct tcp_details *tcp = scope_new(SCOPE, struct tcp_details);

		*tcp = (struct tcp_details){ .retransmits = health == SILENT ? 6 : 0,
					     .unacked = health == SILENT,
					     .retrans_out = health == SILENT,
					     .last_sent = unheard[health],
					     .probing_for = NO_TIME,
					     .mss = 8948,
					     .snd_wnd = 65535,
					     .retransmitting_for =
						     health == SILENT ? 17 * SECOND : NO_TIME,
					     .last_ack = unheard[health],
					     .last_received = unheard[health] };
		*vec_push(SCOPE, &host->inet.all) =
			(struct inet_socket){ .is_tcp = true,
					      .state = SOCKET_ESTABLISHED,
					      .dst = ipv4(9, (uint8_t)host->inet.all.count),
					      .send_q = 60000,
					      .net = device->net,
					      .netns = device->namespace,
					      .closed_for = NO_TIME,
					      .device = device,
					      .next_hop = ipv4(0, gateway),
					      .has_gateway = true,
					      .tcp = tcp };
	}
}

void stop_queue(int32_t queue, uint64_t state, uint64_t bytes_in_flight, uint64_t age)
{
	txq(queue)->state = known(state);
	txq(queue)->bytes_in_flight.value = bytes_in_flight;
	txq(queue)->trans_start_age = age;
	txq(queue)->qdisc.packets = known(500);
}

void claim_napi(int32_t queue)
{
	napi_of(queue)->state = known(1);
	napi_of(queue)->state_names = "SCHED";
	napi_of(queue)->scheduled = true;
}

void drop_bql(void)
{
	for (uint32_t index = 0; index < built.own_queues; index++)
		txq(index)->bytes_in_flight = txq(index)->bql_completed = UNKNOWN;
}

void log_at(uint64_t time, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!(built.variations & WITHOUT_LOG))
		*vec_push(SCOPE, &host->log) =
			(struct log_line){ time, scope_vprintf(SCOPE, format, args), false };
	va_end(args);
}

void log_watchdog(uint64_t time, int32_t queue)
{
	log_at(time, NIC_PREFIX "NETDEV WATCHDOG: CPU: 0: transmit queue %d timed out 5000 ms",
	       queue);
	txq(queue)->timeouts.value++;
}

static void add_history(void)
{
	for (int day = 90; day > 1; day -= 22) {
		log_at(NOW - day * DAY, NIC_PREFIX "Detected Tx Unit Hang");
		log_watchdog(NOW - day * DAY + 2 * SECOND, 0);
		log_at(NOW - day * DAY + 2 * SECOND + MS, NIC_PREFIX "Reset adapter");
		log_at(NOW - day * DAY + 5 * SECOND, NIC_PREFIX "NIC Link is Up 10 Gbps");
		log_at(NOW - day * DAY + 9 * SECOND, "java: page allocation failure: order:4");
		log_at(NOW - day * DAY + 9 * SECOND,
		       "watchdog: BUG: soft lockup - CPU#1 stuck for 22s!");
		log_at(NOW - day * DAY + 9 * SECOND, "nf_conntrack: table full, dropping packet");
		log_at(NOW - day * DAY + 9 * SECOND, "eth0: hw csum failure");
	}
	txq(0)->qdisc.drops = known(123456);
	cpu_of(0)->dropped = known(4321);
}

void host_boot(uint32_t queues, unsigned variations)
{
	const struct table read = { .searched = true, .known = true };

	BOOT(.cpus = 4, .ring_pages = 256, .generation = variations & ON_RHEL_7 ? "rhel7" : NULL);
	built = (struct built){ variations, queues, 0x100000, false, false };
	host = scope_new(SCOPE, struct snapshot);
	*host = (struct snapshot){ .hz = known(1000),
				   .jiffies = known(1),
				   .now = NOW,
				   .panic_began = NOW,
				   .backlog_limit = known(1000),
				   .devices = scope_new(SCOPE, struct devices),
				   .rtnl.locked = known(0),
				   .irqs_known = true,
				   .log_known = true,
				   .links_searched = true,
				   .unregistering = { true, true },
				   .files.table = read,
				   .inet.table = read,
				   .limits.table = read,
				   .routes.table = read,
				   .neighbours.table = read,
				   .nfqueues.table = read,
				   .hooks.table = read,
				   .dump = { DUMP_KDUMP, NOW, .shutting_down = no(NULL) },
				   .marks_unused_napis = true };
	*host->devices = (struct devices){ .all.items = scope_array(SCOPE, MAX_DEVICES_BUILT,
								    struct net_device),
					   .host_net = new_address(),
					   .host_netns = known(FAKE_HOST_NETNS),
					   .complete = true };
	*vec_push(SCOPE, &host->clocks) =
		(struct clock_offset){ "local", -(int64_t)skew(), 0, false };
	for (uint32_t cpu = 0; cpu < kernel->machine.cpus; cpu++)
		*vec_push(SCOPE, &host->cpus) =
			(struct cpu_state){ .cpu = cpu,
					    .pending = known(0),
					    .backlog = known(0),
					    .dropped = known(0),
					    .in_softirq = known(0),
					    .softirqs_disabled = known(0),
					    .current = task_named(0, "swapper"),
					    .ksoftirqd = task_named(10 + (int32_t)cpu, "ksoftirqd"),
					    .tick_overdue = 0,
					    .softirqs_overdue = NO_TIME };
	add_device("lo", "loopback", 1)->is_loopback = true;
	eth0 = add_nic("eth0", "0000:01:00.0",
		       queues + (variations & WITH_SIBLINGS ? SIBLINGS : 0));
	if (variations & WITH_HISTORY)
		add_history();
	if (variations & WITH_SAME_NAME)
		add_container();
	if (variations & WITH_BOND)
		with_address(add_upper("vlan7", "vlan", add_upper("bond0", "bond", eth0)), 7);
}

static void add_background_traffic(void)
{
	uint32_t step = 0;

	for (uint64_t time = TRACE_START + MS; built.traced && time < NOW;
	     time += 200 * MS, step++) {
		if (built.variations & WITH_SIBLINGS)
			complete_at(time, (int32_t)(built.own_queues + step % SIBLINGS));
		if (built.variations & WITH_SAME_NAME)
			cross_veth_at(time, CONTAINER_CPU, step % 2);
	}
}

static const char *show(void (*view)(struct request *), const char *name, const char *words)
{
	struct scope *scope = SCOPE;
	struct request *request = scope_new(scope, struct request);
	struct warnings *warnings = scope_new(scope, struct warnings);
	char *rest = scope_printf(scope, "%s %s", name, words);
	struct lines split = { 0 };
	struct options options;

	if (!built.finished) {
		add_background_traffic();
		devices_index(scope, host->devices);
		built.finished = true;
	}
	for (const char *word; (word = strsep(&rest, " "));)
		if (*word)
			*vec_push(scope, &split) = word;
	assert_null(options_parse(scope, split.count, split.items, &options));
	host->target = scope_new(scope, struct target);
	*host->target = fake_target(kernel);
	*request = (struct request){ .settings = options.settings,
				     .target = host->target,
				     .scope = scope,
				     .out = out_open_memory(scope),
				     .devices = host->devices,
				     .snapshot = host };
	request->settings.filter.met_unread_header = scope_new(scope, bool);
	warnings->scope = scope;
	target_init(host->target, scope, warnings);

	const char *mistake = resolve_options(request, &options);

	if (mistake)
		return mistake;
	if (options.settings.json) {
		request->json = scope_new(scope, struct json);
		request->json->out = request->out;
		json_object(request->json, NULL);
	}
	view(request);
	if (request->json)
		json_end_object(request->json);
	return out_memory_text(request->out);
}

const char *host_text(const char *words)
{
	return show(view_diagnose, "diagnose", words);
}

const char *host_timeline(const char *words)
{
	return show(view_timeline, "timeline", words);
}

const cJSON *host_json(const char *words)
{
	return parse_json(host_text(text_of("json %s", words)));
}

const char *host_verdict(const char *words)
{
	const cJSON *json = host_json(words);
	const char *text = at(json, "verdict")->valuestring;

	for (const cJSON *finding = at(json, "findings")->child; finding; finding = finding->next)
		text = text_of("%s%s %s", text, finding == at(json, "findings")->child ? ":" : ";",
			       row(finding, "", "class dev queue"));
	return text;
}
