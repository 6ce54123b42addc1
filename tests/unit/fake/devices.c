// SPDX-License-Identifier: GPL-2.0-or-later
#include "fake/parts.h"

#define STARTED_AND_PRESENT 3
#define HZ UINT64_C(250)
#define JIFFIES_SHIFT 8

void devices_boot(struct fake *kernel)
{
	size_t word = kernel->machine.word_size;

	fake_members(kernel, "net", "count:4 list:list dev_base_head:list proc_inum:4");
	fake_members(kernel, "net_device",
		     "name:1[16] state:w dev_list:list napi_list:list ifindex:4 netdev_ops:w _tx:w "
		     "real_num_tx_queues:4 watchdog_timeo:4");
	fake_members(kernel, "net_device_ops", "ndo_start_xmit:w ndo_tx_timeout:w");
	fake_members(kernel, "netdev_queue",
		     "dev:w qdisc:w trans_timeout:w xmit_lock_owner:4 trans_start:w state:w");
	fake_members(kernel, "qdisc_skb_head", "head:w tail:w qlen:4");
	fake_members(kernel, "gnet_stats_queue", "qlen:4 backlog:4 drops:4");
	fake_members(kernel, "Qdisc",
		     "flags:4 ops:w q:qdisc_skb_head qstats:gnet_stats_queue state:w state2:w");
	fake_members(kernel, "Qdisc_ops", "next:w id:1[16]");
	fake_members(kernel, "napi_struct", "poll_list:list state:w weight:4 poll:w dev_list:list");
	fake_members(kernel, "clocksource", "mask:8 mult:4 shift:4");

	uint64_t net = fake_define(kernel, "init_net", fake_sizeof(kernel, "net"));
	uint64_t fifo = fake_define(kernel, "pfifo_qdisc_ops", fake_sizeof(kernel, "Qdisc_ops"));
	uint64_t source =
		fake_define(kernel, "clocksource_jiffies", fake_sizeof(kernel, "clocksource"));

	fake_list_init(kernel, fake_at(kernel, net, "net.dev_base_head"));
	fake_list_add(kernel,
		      fake_list_init(kernel, fake_define(kernel, "net_namespace_list", 2 * word)),
		      fake_at(kernel, net, "net.list"));
	memcpy(fake_bytes(kernel, fake_at(kernel, fifo, "Qdisc_ops.id")), "pfifo", sizeof("pfifo"));
	fake_define(kernel, "fake_netdev_ops", fake_sizeof(kernel, "net_device_ops"));
	fake_set(kernel, source, "clocksource.mult", NS_PER_SEC / HZ << JIFFIES_SHIFT);
	fake_set(kernel, source, "clocksource.shift", JIFFIES_SHIFT);
	fake_put(kernel, fake_define(kernel, "jiffies_64", 8), 8, UINT64_C(1) << 32);
	fake_device(kernel, "lo", 1);
}

uint64_t fake_device(struct fake *kernel, const char *name, uint32_t queues)
{
	size_t stride = fake_sizeof(kernel, "netdev_queue");
	uint64_t device = fake_new(kernel, "net_device");
	uint64_t queue = fake_alloc(kernel, queues * stride, 8);

	memcpy(fake_bytes(kernel, fake_at(kernel, device, "net_device.name")), name,
	       strnlen(name, 16));
	fake_set(kernel, device, "net_device.state", STARTED_AND_PRESENT);
	fake_set(kernel, device, "net_device.ifindex", ++kernel->device_count);
	fake_set(kernel, device, "net_device.netdev_ops", fake_lookup(kernel, "fake_netdev_ops"));
	fake_set(kernel, device, "net_device._tx", queue);
	fake_set(kernel, device, "net_device.real_num_tx_queues", queues);
	fake_list_init(kernel, fake_at(kernel, device, "net_device.napi_list"));
	fake_list_append(kernel,
			 fake_at(kernel, fake_lookup(kernel, "init_net"), "net.dev_base_head"),
			 fake_at(kernel, device, "net_device.dev_list"));
	for (; queues; queues--, queue += stride) {
		uint64_t qdisc = fake_new(kernel, "Qdisc");

		fake_set(kernel, qdisc, "Qdisc.ops", fake_lookup(kernel, "pfifo_qdisc_ops"));
		fake_set(kernel, queue, "netdev_queue.dev", device);
		fake_set(kernel, queue, "netdev_queue.qdisc", qdisc);
		fake_set(kernel, queue, "netdev_queue.xmit_lock_owner", UINT32_MAX);
	}
	return device;
}
