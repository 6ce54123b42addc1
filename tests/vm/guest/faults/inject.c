// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes the mistakes that drivers make, on a stock driver's device. For test guests only:
 * nothing here can be undone. Write "ACTION TARGET [NUMBER]" to the parameter "inject".
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#if __has_include(<linux/sched/clock.h>)
#include <linux/sched/clock.h>
#endif

#include "lab_device.h"
#include "lockups.h"

static struct napi_struct *first_napi(struct net_device *dev)
{
	return list_first_entry(&dev->napi_list, struct napi_struct, dev_list);
}

static int poll_without_progress(struct napi_struct *napi, int budget)
{
	udelay(500);
	return budget;
}

static int poll_for_ever(struct napi_struct *napi, int budget)
{
	for (;;)
		cpu_relax();
	return 0;
}

static void mask_msix(struct net_device *dev)
{
	/* The parent of a virtio NIC is the virtio device, whose parent is the PCI function. */
	struct pci_dev *pci = to_pci_dev(dev->dev.parent->parent);
	u16 control;

	pci_read_config_word(pci, pci->msix_cap + PCI_MSIX_FLAGS, &control);
	pci_write_config_word(pci, pci->msix_cap + PCI_MSIX_FLAGS,
			      control | PCI_MSIX_FLAGS_MASKALL);
}

static void poll_unasked(struct napi_struct *napi)
{
	local_bh_disable();
	napi_schedule(napi);
	local_bh_enable();
}

static int break_device(const char *action, struct net_device *dev, int number)
{
	struct netdev_queue *queue = netdev_get_tx_queue(dev, 0);

	if (!strcmp(action, "watchdog"))
		dev->watchdog_timeo = number * HZ;
	else if (!strcmp(action, "stop-queue"))
		netif_tx_stop_queue(netdev_get_tx_queue(dev, number));
	else if (!strcmp(action, "start-queue")) /* unlike a wake, this does not run the qdisc */
		netif_tx_start_queue(queue);
	else if (!strcmp(action, "leak-bql"))
		netdev_tx_sent_queue(queue, number);
	else if (!strcmp(action, "disable-irq"))
		disable_irq(number);
	else if (!strcmp(action, "mask-msix"))
		mask_msix(dev);
	else if (!strcmp(action, "poll"))
		poll_unasked(first_napi(dev));
	else if (!strcmp(action, "claim-napi"))
		return napi_schedule_prep(first_napi(dev)) ? 0 : -EBUSY;
	else if (!strcmp(action, "poll-without-progress"))
		WRITE_ONCE(first_napi(dev)->poll, poll_without_progress);
	else if (!strcmp(action, "poll-for-ever"))
		WRITE_ONCE(first_napi(dev)->poll, poll_for_ever);
	else if (IS_ENABLED(HAS_LAB_DEVICE) && !strcmp(action, "claim-qdisc"))
		return claim_qdisc(queue);
	else if (IS_ENABLED(HAS_LAB_DEVICE) && !strcmp(action, "catch-busy-poll"))
		return catch_busy_poll(dev, number);
	else
		return -EINVAL;
	return 0;
}

static void spin_for(int seconds)
{
	u64 end = sched_clock() + seconds * NSEC_PER_SEC;

	while (sched_clock() < end)
		cpu_relax();
}

static int spin(void *how)
{
	if (!strcmp(how, "irqs-off"))
		local_irq_disable();
	else
		local_bh_disable();
	if (!strcmp(how, "briefly")) {
		spin_for(3);
		local_bh_enable();
		return 0;
	}
	while (!strcmp(how, "for-ever"))
		spin_for(1);
	/* The scenario never gets to its own panic if its CPU comes to wait for this one. */
	spin_for(20);
	panic("the spinner was not stopped");
}

static int start_spinner(const char *how, int cpu)
{
	struct task_struct *task = kthread_create(spin, kstrdup(how, GFP_KERNEL), "spinner");

	if (IS_ERR(task))
		return PTR_ERR(task);
	kthread_bind(task, cpu);
	wake_up_process(task);
	return 0;
}

static int sleep_ms;

static long claim_success(void)
{
	if (sleep_ms)
		msleep(sleep_ms);
	return 1;
}

static int divert(struct kprobe *probe, struct pt_regs *regs)
{
	instruction_pointer_set(regs, (unsigned long)claim_success);
	return 1;
}

/* A probe with a post handler is never optimised into a jump, which would ignore divert(). */
static void keep_unoptimised(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

/* Its callers sleep for so long instead. */
static int skip_function(const char *name, int milliseconds)
{
	static struct kprobe probe = { .pre_handler = divert, .post_handler = keep_unoptimised };

	sleep_ms = milliseconds;
	probe.symbol_name = kstrdup(name, GFP_KERNEL);
	return register_kprobe(&probe);
}

static int inject(const char *line, const struct kernel_param *unused)
{
	char action[32], target[64];
	struct net_device *dev;
	int number = 0, error;

	if (sscanf(line, "%31s %63s %d", action, target, &number) < 2)
		return -EINVAL;
	if (IS_ENABLED(HAS_LAB_DEVICE) && !strcmp(action, "create"))
		return lab_device_create(target);
	if (IS_ENABLED(HAS_LAB_DEVICE) && !strcmp(action, "lock-up"))
		return lock_up(!strcmp(target, "idle"), number);
	if (IS_ENABLED(HAS_LAB_DEVICE) && !strcmp(action, "leak") && !strcmp(target, "conntrack"))
		return leak_conntrack();
	if (!strcmp(action, "skip"))
		return skip_function(target, number);
	if (!strcmp(action, "spin"))
		return start_spinner(target, number);

	dev = dev_get_by_name(&init_net, target);
	if (!dev)
		return -ENODEV;
	error = break_device(action, dev, number);
	dev_put(dev);
	return error;
}

static const struct kernel_param_ops inject_ops = { .set = inject };
module_param_cb(inject, &inject_ops, NULL, 0200);

MODULE_DESCRIPTION("Network faults for the test guests of netdev_times");
MODULE_LICENSE("GPL");
