// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A NIC made of a timer, for what QEMU's models cannot do: a link with a fixed
 * packet rate, a driver that returns NETDEV_TX_BUSY, and a count of missed frames.
 */
#include <linux/etherdevice.h>
#include <linux/hrtimer.h>
#include <linux/module.h>

#include "lab_device.h"

#define TICK_NS (4 * NSEC_PER_MSEC)
#define TX_PER_TICK 2
#define RING_SIZE 32
#define FRAME_SIZE 100

static unsigned int busy_every;
module_param(busy_every, uint, 0644);
MODULE_PARM_DESC(busy_every, "refuse every Nth packet once");

static unsigned int refused;
module_param(refused, uint, 0444);

static bool receive;
module_param(receive, bool, 0644);
MODULE_PARM_DESC(receive, "a UDP datagram for 10.9.0.1 port 9 arrives on each tick");

static bool refill = true;
module_param(refill, bool, 0644);
MODULE_PARM_DESC(refill, "replace used receive buffers");

struct lab {
	struct net_device *dev;
	struct napi_struct napi;
	struct hrtimer tick;
	struct sk_buff_head tx_ring;
	unsigned int offered;
	atomic_t rx_buffers;
	atomic_t rx_ready;
};

static netdev_tx_t lab_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct lab *lab = netdev_priv(dev);

	if (busy_every && ++lab->offered > busy_every) {
		lab->offered = 0;
		refused++;
		netif_stop_queue(dev);
		return NETDEV_TX_BUSY;
	}
	netdev_sent_queue(dev, skb->len);
	skb_queue_tail(&lab->tx_ring, skb);
	if (skb_queue_len(&lab->tx_ring) >= RING_SIZE)
		netif_stop_queue(dev);
	return NETDEV_TX_OK;
}

static void complete_tx(struct lab *lab, int budget)
{
	unsigned int packets = 0, bytes = 0;
	struct sk_buff *skb;

	while (packets < TX_PER_TICK && (skb = skb_dequeue(&lab->tx_ring))) {
		packets++;
		bytes += skb->len;
		napi_consume_skb(skb, budget);
	}
	lab->dev->stats.tx_packets += packets;
	lab->dev->stats.tx_bytes += bytes;
	netdev_completed_queue(lab->dev, packets, bytes);
	if (netif_queue_stopped(lab->dev) && skb_queue_len(&lab->tx_ring) < RING_SIZE)
		netif_wake_queue(lab->dev);
}

static void receive_frame(struct lab *lab)
{
	/* Ethernet, IPv4 and UDP */
	static const char headers[] = "\0\0\0\0\0\0\x02\0\0\0\0\x02\x08\0"
				      "\x45\0\0\x56\0\0\0\0\x40\x11\x66\x83"
				      "\x0a\x09\0\x02\x0a\x09\0\x01"
				      "\0\x09\0\x09\0\x42\0\0";
	struct sk_buff *skb = napi_alloc_skb(&lab->napi, FRAME_SIZE);

	if (!skb)
		return;
	memcpy(skb_put_zero(skb, FRAME_SIZE), headers, sizeof(headers));
	ether_addr_copy(skb->data, lab->dev->dev_addr);
	skb->protocol = eth_type_trans(skb, lab->dev);
	lab->dev->stats.rx_packets++;
	lab->dev->stats.rx_bytes += FRAME_SIZE;
	netif_receive_skb(skb);
	if (refill)
		atomic_inc(&lab->rx_buffers);
}

static int lab_poll(struct napi_struct *napi, int budget)
{
	struct lab *lab = container_of(napi, struct lab, napi);
	int work = 0;

	complete_tx(lab, budget);
	for (; work < budget && atomic_add_unless(&lab->rx_ready, -1, 0); work++)
		receive_frame(lab);
	if (work < budget)
		napi_complete_done(napi, work);
	return work;
}

static enum hrtimer_restart lab_tick(struct hrtimer *timer)
{
	struct lab *lab = container_of(timer, struct lab, tick);

	if (receive && atomic_add_unless(&lab->rx_buffers, -1, 0))
		atomic_inc(&lab->rx_ready);
	else if (receive)
		lab->dev->stats.rx_missed_errors++;
	if (atomic_read(&lab->rx_ready) || !skb_queue_empty_lockless(&lab->tx_ring) ||
	    netif_queue_stopped(lab->dev))
		napi_schedule(&lab->napi);
	hrtimer_forward_now(timer, TICK_NS);
	return HRTIMER_RESTART;
}

static int lab_open(struct net_device *dev)
{
	struct lab *lab = netdev_priv(dev);

	napi_enable(&lab->napi);
	hrtimer_start(&lab->tick, TICK_NS, HRTIMER_MODE_REL_PINNED);
	netif_carrier_on(dev);
	return 0;
}

static int lab_stop(struct net_device *dev)
{
	struct lab *lab = netdev_priv(dev);

	hrtimer_cancel(&lab->tick);
	napi_disable(&lab->napi);
	skb_queue_purge(&lab->tx_ring);
	netdev_reset_queue(dev);
	return 0;
}

static const struct net_device_ops lab_ops = {
	.ndo_open = lab_open,
	.ndo_stop = lab_stop,
	.ndo_start_xmit = lab_xmit,
};

int lab_device_create(const char *name)
{
	struct net_device *dev = alloc_netdev(sizeof(struct lab), name, NET_NAME_USER, ether_setup);
	struct lab *lab;
	int error;

	if (!dev)
		return -ENOMEM;
	lab = netdev_priv(dev);
	lab->dev = dev;
	dev->netdev_ops = &lab_ops;
	dev->flags |= IFF_NOARP;
	eth_hw_addr_random(dev);
	skb_queue_head_init(&lab->tx_ring);
	atomic_set(&lab->rx_buffers, RING_SIZE);
	hrtimer_init(&lab->tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	lab->tick.function = lab_tick;
	netif_napi_add(dev, &lab->napi, lab_poll);
	error = register_netdev(dev);
	if (error)
		free_netdev(dev);
	return error;
}
