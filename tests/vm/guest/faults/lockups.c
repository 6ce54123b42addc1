// SPDX-License-Identifier: GPL-2.0-or-later
/* CPUs, qdiscs and workers that never get on with their work. */
#include <linux/delay.h>
#include <linux/netfilter.h>
#include <linux/netfilter_ipv4.h>
#include <linux/nsproxy.h>
#include <linux/smp.h>
#include <net/sch_generic.h>

#include "lockups.h"

#define MAX_TRIES 2000

static bool (*is_the_moment)(void);
static struct net_device *polled;
static enum {
	ASKED,
	MISSED,
	CAUGHT
} outcome;

static void spin_at_the_moment(void *unused)
{
	bool caught = is_the_moment();

	WRITE_ONCE(outcome, caught ? CAUGHT : MISSED);
	while (caught)
		cpu_relax();
}

/* Interrupts the CPU again and again, until the interrupt comes at the moment wanted. */
static int catch_cpu(int cpu, bool (*moment)(void), unsigned int gap_ms)
{
	static call_single_data_t call = CSD_INIT(spin_at_the_moment, NULL);
	int tries;

	is_the_moment = moment;
	for (tries = 0; tries < MAX_TRIES; tries++) {
		msleep(gap_ms);
		WRITE_ONCE(outcome, ASKED);
		if (smp_call_function_single_async(cpu, &call))
			continue;
		while (READ_ONCE(outcome) == ASKED)
			cpu_relax();
		if (outcome == CAUGHT)
			return 0;
	}
	return -ETIMEDOUT;
}

static bool is_idle(void)
{
	return is_idle_task(current) && !softirq_count();
}

static bool runs_a_program(void)
{
	return current->mm && !softirq_count();
}

int lock_up(bool idle, int cpu)
{
	/* The gap gives the CPU time to stop its tick. */
	return catch_cpu(cpu, idle ? is_idle : runs_a_program, 50);
}

static bool ends_a_busy_poll(void)
{
	const unsigned long bits =
		NAPIF_STATE_SCHED | NAPIF_STATE_IN_BUSY_POLL | NAPIF_STATE_NO_BUSY_POLL;
	struct napi_struct *napi;

	if (!current->mm || !softirq_count() || in_serving_softirq())
		return false;
	list_for_each_entry(napi, &polled->napi_list, dev_list)
		if ((napi->state & bits) == NAPIF_STATE_SCHED && list_empty(&napi->poll_list))
			return true;
	return false;
}

int catch_busy_poll(struct net_device *dev, int cpu)
{
	polled = dev;
	return catch_cpu(cpu, ends_a_busy_poll, 1);
}

int claim_qdisc(struct netdev_queue *queue)
{
	struct Qdisc *qdisc = rcu_dereference_protected(queue->qdisc, true);
	bool claimed;

	do {
		spin_lock_bh(qdisc_lock(qdisc));
		claimed = qdisc_run_begin(qdisc);
		spin_unlock_bh(qdisc_lock(qdisc));
	} while (!claimed);
	return 0;
}

static unsigned int keep_reference(void *unused, struct sk_buff *skb,
				   const struct nf_hook_state *state)
{
	nf_conntrack_get(skb_nfct(skb));
	return NF_ACCEPT;
}

int leak_conntrack(void)
{
	static const struct nf_hook_ops hook = {
		.hook = keep_reference,
		.pf = NFPROTO_IPV4,
		.hooknum = NF_INET_POST_ROUTING,
		.priority = NF_IP_PRI_FILTER,
	};

	return nf_register_net_hook(current->nsproxy->net_ns, &hook);
}
