// SPDX-License-Identifier: GPL-2.0-or-later
#include "fake/parts.h"

#define STARTED_AND_PRESENT 3
#define ARPHRD_ETHER 1
#define HZ UINT64_C(250)
#define JIFFIES_SHIFT 8
#define NETDEV_ALIGN 32
#define PRIVATE_SIZE 64

void devices_boot(struct fake *kernel)
{
	size_t word = kernel->machine.word_size;

	fake_members(kernel, "net", "count:4 list:list dev_base_head:list proc_inum:4");
	fake_members(kernel, "net_device",
		     "name:1[16] state:w dev_list:list napi_list:list ifindex:4 netdev_ops:w _tx:w "
		     "real_num_tx_queues:4 watchdog_timeo:4 rtnl_link_ops:w adj_list:list[2]");
	fake_members(kernel, "rtnl_link_ops", "list:list kind:w");
	fake_members(kernel, "netdev_adjacent", "dev:w master:4 private:w list:list");
	fake_members(kernel, "net_device_ops", "ndo_start_xmit:w ndo_tx_timeout:w");
	fake_members(kernel, "netdev_queue",
		     "dev:w qdisc:w trans_timeout:w xmit_lock_owner:4 trans_start:w state:w");
	fake_members(kernel, "qdisc_skb_head", "head:w tail:w qlen:4");
	fake_members(kernel, "gnet_stats_queue", "qlen:4 backlog:4 drops:4");
	fake_members(kernel, "Qdisc",
		     "flags:4 ops:w q:qdisc_skb_head qstats:gnet_stats_queue state:w state2:w");
	fake_members(kernel, "sk_buff_head", "next:w prev:w qlen:4");
	fake_members(kernel, "Qdisc", "gso_skb:sk_buff_head privdata:w[4]");
	fake_members(kernel, "net_device", "type:2");
	fake_members(kernel, "Qdisc_ops", "next:w id:1[16]");
	fake_members(kernel, "napi_struct", "poll_list:list state:w weight:4 poll:w dev_list:list");
	fake_members(kernel, "clocksource", "mask:8 mult:4 shift:4");

	uint64_t net = fake_define(kernel, "init_net", fake_sizeof(kernel, "net"));
	uint64_t fifo = fake_define(kernel, "pfifo_qdisc_ops", fake_sizeof(kernel, "Qdisc_ops"));
	uint64_t noqueue =
		fake_define(kernel, "noqueue_qdisc_ops", fake_sizeof(kernel, "Qdisc_ops"));
	uint64_t source =
		fake_define(kernel, "clocksource_jiffies", fake_sizeof(kernel, "clocksource"));

	fake_list_init(kernel, fake_at(kernel, net, "net.dev_base_head"));
	fake_list_add(kernel,
		      fake_list_init(kernel, fake_define(kernel, "net_namespace_list", 2 * word)),
		      fake_at(kernel, net, "net.list"));
	memcpy(fake_bytes(kernel, fake_at(kernel, fifo, "Qdisc_ops.id")), "pfifo", sizeof("pfifo"));
	memcpy(fake_bytes(kernel, fake_at(kernel, noqueue, "Qdisc_ops.id")), "noqueue",
	       sizeof("noqueue"));
	fake_define(kernel, "fake_netdev_ops", fake_sizeof(kernel, "net_device_ops"));
	fake_set(kernel, source, "clocksource.mult", NS_PER_SEC / HZ << JIFFIES_SHIFT);
	fake_set(kernel, source, "clocksource.shift", JIFFIES_SHIFT);
	fake_put(kernel, fake_define(kernel, "jiffies_64", 8), 8, UINT64_C(1) << 32);
	fake_set(kernel, net, "net.proc_inum", FAKE_HOST_NETNS);
	fake_virtual_device(kernel, net, "lo", NULL);
}

static size_t private_offset(struct fake *kernel)
{
	return (fake_sizeof(kernel, "net_device") + NETDEV_ALIGN - 1) / NETDEV_ALIGN * NETDEV_ALIGN;
}

uint64_t fake_device_in(struct fake *kernel, uint64_t net, const char *name, uint32_t queues)
{
	size_t stride = fake_sizeof(kernel, "netdev_queue");
	uint64_t device = fake_alloc(kernel, private_offset(kernel) + PRIVATE_SIZE, NETDEV_ALIGN);
	uint64_t adjacent = fake_at(kernel, device, "net_device.adj_list");
	uint64_t queue = fake_alloc(kernel, queues * stride, 8);

	memcpy(fake_bytes(kernel, fake_at(kernel, device, "net_device.name")), name,
	       strnlen(name, 16));
	fake_set(kernel, device, "net_device.state", STARTED_AND_PRESENT);
	fake_set(kernel, device, "net_device.type", ARPHRD_ETHER);
	fake_set(kernel, device, "net_device.ifindex", ++kernel->device_count);
	fake_set(kernel, device, "net_device.netdev_ops", fake_lookup(kernel, "fake_netdev_ops"));
	fake_set(kernel, device, "net_device._tx", queue);
	fake_set(kernel, device, "net_device.real_num_tx_queues", queues);
	fake_list_init(kernel, fake_at(kernel, device, "net_device.napi_list"));
	fake_list_init(kernel, adjacent);
	fake_list_init(kernel, adjacent + 2 * kernel->machine.word_size);
	fake_list_append(kernel, fake_at(kernel, net, "net.dev_base_head"),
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

uint64_t fake_device(struct fake *kernel, const char *name, uint32_t queues)
{
	return fake_device_in(kernel, fake_lookup(kernel, "init_net"), name, queues);
}

uint64_t fake_virtual_device(struct fake *kernel, uint64_t net, const char *name, const char *kind)
{
	uint64_t device =
		fake_device_in(kernel, net ? net : fake_lookup(kernel, "init_net"), name, 1);
	uint64_t queue = fake_value(kernel, device, "net_device._tx");

	fake_set(kernel, fake_value(kernel, queue, "netdev_queue.qdisc"), "Qdisc.ops",
		 fake_lookup(kernel, "noqueue_qdisc_ops"));
	if (kind) {
		uint64_t ops = fake_new(kernel, "rtnl_link_ops");

		fake_set(kernel, ops, "rtnl_link_ops.kind", fake_string(kernel, kind));
		fake_set(kernel, device, "net_device.rtnl_link_ops", ops);
	}
	return device;
}

uint64_t fake_namespace(struct fake *kernel, uint32_t inode)
{
	uint64_t net = fake_new(kernel, "net");

	fake_set(kernel, net, "net.proc_inum", inode);
	fake_list_init(kernel, fake_at(kernel, net, "net.dev_base_head"));
	fake_list_append(kernel, fake_lookup(kernel, "net_namespace_list"),
			 fake_at(kernel, net, "net.list"));
	fake_virtual_device(kernel, net, "lo", NULL);
	return net;
}

uint64_t fake_veth(struct fake *kernel, uint64_t net, const char *name, const char *host_name)
{
	uint64_t inner = fake_virtual_device(kernel, net, name, "veth");
	uint64_t outer = fake_virtual_device(kernel, 0, host_name, "veth");

	fake_put(kernel, inner + private_offset(kernel), kernel->machine.word_size, outer);
	fake_put(kernel, outer + private_offset(kernel), kernel->machine.word_size, inner);
	return inner;
}

static void add_adjacent(struct fake *kernel, uint64_t head, uint64_t device)
{
	uint64_t link = fake_new(kernel, "netdev_adjacent");

	fake_set(kernel, link, "netdev_adjacent.dev", device);
	fake_list_append(kernel, head, fake_at(kernel, link, "netdev_adjacent.list"));
}

void fake_stack(struct fake *kernel, uint64_t upper, uint64_t lower)
{
	add_adjacent(kernel, fake_at(kernel, lower, "net_device.adj_list"), upper);
	add_adjacent(kernel,
		     fake_at(kernel, upper, "net_device.adj_list") + 2 * kernel->machine.word_size,
		     lower);
}

uint64_t fake_napi(struct fake *kernel, uint64_t device)
{
	uint64_t napi = fake_new(kernel, "napi_struct");

	fake_set(kernel, napi, "napi_struct.poll", napi);
	fake_list_init(kernel, fake_at(kernel, napi, "napi_struct.poll_list"));
	fake_list_append(kernel, fake_at(kernel, device, "net_device.napi_list"),
			 fake_at(kernel, napi, "napi_struct.dev_list"));
	return napi;
}
