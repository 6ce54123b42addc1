// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness.h"

#include <cjson/cJSON.h>
#include <limits.h>

#define SEEDS_OPTION "--seeds="

static const char *seed_folder;

/* libFuzzer leaves options with two dashes alone. */
int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
	for (int i = 1; i < *count; i++)
		if (starts_with((*arguments)[i], SEEDS_OPTION))
			seed_folder = (*arguments)[i] + strlen(SEEDS_OPTION);
	set_up();
	return 0;
}

void add_seed(const void *data, size_t size)
{
	static unsigned count;
	char path[PATH_MAX];

	if (!seed_folder)
		return;
	snprintf(path, sizeof(path), "%s/seed-%u", seed_folder, count++);

	FILE *file = fopen(path, "we");

	require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

void requirement_failed(const char *condition)
{
	fprintf(stderr, "not true: %s\n", condition);
	abort();
}

void check_output(const char *text)
{
	for (const char *byte = text; *byte; byte++)
		require(*byte == '\n' || *byte == '\t' || (*byte >= ' ' && *byte <= '~'));
	if (*text != '{')
		return;

	cJSON *document = cJSON_ParseWithOpts(text, NULL, true);

	require(document);
	cJSON_Delete(document);
}

struct fake *boot_machine(unsigned number, size_t ring_pages)
{
	static const struct fake_machine machines[MACHINE_COUNT] = {
		{ .generation = "6.12" },
		{ .generation = "6.1", .big_endian = true },
		{ .generation = "3.10", .word_size = 4 },
		{ .generation = "rhel9", .word_size = 4, .big_endian = true },
	};
	struct fake_machine machine = machines[number];

	machine.ring_pages = ring_pages;

	struct fake *kernel = fake_boot(machine);

	fake_device(kernel, "eth0", 1);
	fake_device(kernel, "eth1", 4);
	fake_task(kernel, 7, "sshd", true);
	fake_task(kernel, 8, "napi/eth1-8193", false);
	if (number == 0)
		fake_address_probes(kernel);
	return kernel;
}

void emit_traffic(struct fake *kernel, uint64_t time)
{
	static const char *const lines[] = {
		"0 irq_handler_entry 30 eth0",
		"0 netif_rx 5 eth0 60",
		"0 softirq_raise 3",
		"0 irq_handler_exit 30 1",
		"0 softirq_entry 3",
		"0 netif_receive_skb 1 eth0 200",
		"0 rx_header 1 200 proto=8 w0=0x45 w1=0x1100",
		"0 netif_receive_skb 2 eth0 200",
		"0 net_dev_queue 2 vlan7 214",
		"0 tx_header 2 214 proto=0xdd86 w0=0x2c000000000060 w5=0x11",
		"0 net_dev_start_xmit 2 vlan7 214",
		"0 net_dev_queue 2 eth1 214",
		"0 net_dev_start_xmit 2 eth1 214 3",
		"0 net_dev_xmit 2 eth1 214 0",
		"0 net_dev_xmit 2 vlan7 214 0",
		"0 napi_poll eth0 2 64",
		"0 softirq_exit 3",
		"1 skb_copy_datagram_iovec 1 100 pid=7",
		"1 consume_skb 2",
		"1 netif_receive_skb 3 eth1 60 pid=8",
		"1 kfree_skb 3 NO_SOCKET @udp_rcv+0x1c pid=8",
		"1 net_dev_queue 4 eth0 60",
		"1 net_dev_xmit_timeout eth0 0",
	};

	for (size_t i = 0; i < COUNT_OF(lines); i++)
		fake_emit(kernel, "%" PRIu64 " %s", time + 1000 * i, lines[i]);
}

struct tracing *open_tracing(struct fake *kernel, struct scope *scope)
{
	struct target *target = scope_new(scope, struct target);
	struct warnings *warnings = scope_new(scope, struct warnings);

	*target = fake_target(kernel);
	warnings->scope = scope;
	target_init(target, scope, warnings);

	struct tracing *tracing = tracing_open(target);

	buffer_index(tracing, tracing->buffers.items);
	return tracing;
}
