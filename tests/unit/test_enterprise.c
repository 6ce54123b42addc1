// SPDX-License-Identifier: GPL-2.0-or-later
/* Where RHEL, PREEMPT_RT and other machines keep the state that x86-64 mainline keeps elsewhere. */
#include "check.h"

#define WORD ((size_t)8)
#define HZ UINT64_C(250)
#define NOW (1000 * NS_PER_SEC)
#define JIFFIES (UINT64_C(1) << 32)
#define IN_A_SOFTIRQ 0x100
#define TIMER_BIT 2
#define NET_RX_BIT 8

static uint64_t running;

static uint64_t define(const char *symbol, const char *type)
{
	return fake_define(kernel, symbol, fake_sizeof(kernel, type));
}

static void define_word(const char *symbol, uint64_t value)
{
	fake_put(kernel, fake_define(kernel, symbol, WORD), WORD, value);
}

static uint64_t add_task(int32_t pid)
{
	uint64_t task = fake_new(kernel, "task_struct");

	fake_set(kernel, task, "task_struct.pid", (uint64_t)pid);
	fake_set(kernel, task, "task_struct.stack", fake_alloc(kernel, 4096, WORD));
	*fake_bytes(kernel, fake_at(kernel, task, "task_struct.comm")) = 't';
	return task;
}

static uint64_t stack_of(uint64_t task)
{
	return fake_value(kernel, task, "task_struct.stack");
}

/* One CPU, whose per-CPU variables lie at their symbols, and which has run one task for 100 s. */
static void boot_one_cpu(const char *machine)
{
	BOOT(.cpus = 1, .name = machine, .big_endian = same_text(machine, "s390x"));
	fake_members(kernel, "sched_entity",
		     "exec_start:8 sum_exec_runtime:8 prev_sum_exec_runtime:8");
	fake_members(kernel, "thread_struct", "sp:w");
	fake_members(
		kernel, "task_struct",
		"state:w stack:w on_cpu:4 se:sched_entity pid:4 comm:1[16] thread:thread_struct");
	fake_members(kernel, "thread_info", "task:w flags:4 cpu:4 preempt_count:4");
	fake_members(kernel, "rq", "curr:w clock:8 clock_task:8");
	running = add_task(1);
	fake_set(kernel, running, "task_struct.on_cpu", 1);
	fake_set(kernel, fake_at(kernel, running, "task_struct.se"),
		 "sched_entity.sum_exec_runtime", 100 * NS_PER_SEC);

	uint64_t queue = define("runqueues", "rq");

	fake_set(kernel, queue, "rq.curr", running);
	fake_set(kernel, queue, "rq.clock", NOW);
	fake_set(kernel, queue, "rq.clock_task", NOW);
}

static struct snapshot *take(void)
{
	struct target *target = scope_new(&kernel->scope, struct target);
	struct warnings *warnings = scope_new(&kernel->scope, struct warnings);

	*target = fake_target(kernel);
	warnings->scope = &kernel->scope;
	target_init(target, &kernel->scope, warnings);
	return snapshot_take(target, devices_list(target));
}

static struct cpu_state *cpu(void)
{
	return take()->cpus.items;
}

#define assert_known(number, wanted)                                                               \
	do {                                                                                       \
		struct maybe got = number;                                                         \
		assert_true(got.known);                                                            \
		assert_int_equal(got.value, wanted);                                               \
	} while (0)

TEST(enterprise_preempt_count_on_the_stack)
{
	boot_one_cpu("ppc64le");
	assert_known(cpu()->in_softirq, 0);
	fake_set(kernel, stack_of(running), "thread_info.preempt_count", IN_A_SOFTIRQ);
	assert_known(cpu()->in_softirq, IN_A_SOFTIRQ);
}

TEST(enterprise_preempt_count_on_the_softirq_stack_while_that_is_in_use)
{
	boot_one_cpu("ppc64le");

	uint64_t info = fake_new(kernel, "thread_info");

	define_word("softirq_ctx", info);
	fake_set(kernel, info, "thread_info.preempt_count", IN_A_SOFTIRQ);
	assert_known(cpu()->in_softirq, 0);
	fake_set(kernel, info, "thread_info.task", running);
	assert_known(cpu()->in_softirq, IN_A_SOFTIRQ);
}

TEST(enterprise_lowcore)
{
	boot_one_cpu("s390x");
	fake_members(kernel, "lowcore", "pad:8 softirq_pending:4 preempt_count:4");

	uint64_t lowcore = fake_new(kernel, "lowcore");

	define_word("lowcore_ptr", lowcore);
	fake_set(kernel, lowcore, "lowcore.softirq_pending", NET_RX_BIT);
	fake_set(kernel, lowcore, "lowcore.preempt_count", 0x80000000 | IN_A_SOFTIRQ);
	assert_known(cpu()->pending, NET_RX_BIT);
	assert_known(cpu()->in_softirq, IN_A_SOFTIRQ);

	fake_rename(kernel, "lowcore", "_lowcore");
	assert_known(cpu()->pending, NET_RX_BIT);
	assert_known(cpu()->in_softirq, 0);
}

TEST(enterprise_rt_counts_softirqs_apart)
{
	boot_one_cpu("x86_64");
	fake_members(kernel, "softirq_ctrl", "lock:8[4] cnt:4");
	fake_define(kernel, "__preempt_count", 4);
	fake_set(kernel, define("softirq_ctrl", "softirq_ctrl"), "softirq_ctrl.cnt", IN_A_SOFTIRQ);
	assert_known(cpu()->in_softirq, IN_A_SOFTIRQ);
}

static void age_timers(uint64_t next_expiry_seconds, uint64_t clock_seconds)
{
	fake_members(kernel, "timer_base", "clk:w next_expiry:w");

	uint64_t base = define("timer_bases", "timer_base");

	fake_set(kernel, base, "timer_base.next_expiry", JIFFIES - next_expiry_seconds * HZ);
	fake_set(kernel, base, "timer_base.clk", JIFFIES - clock_seconds * HZ);
}

TEST(enterprise_next_expiry_is_left_behind)
{
	boot_one_cpu("x86_64");
	define_word("__softirq_pending", TIMER_BIT);
	age_timers(30, 0);
	assert_int_equal(cpu()->softirqs_overdue, 0);
}

TEST(enterprise_rt_keeps_the_timer_softirq_apart)
{
	boot_one_cpu("x86_64");
	define_word("__softirq_pending", 0);
	age_timers(30, 30);
	assert_int_equal(cpu()->softirqs_overdue, 0);
	define_word("pending_timer_softirq", TIMER_BIT);
	assert_int_equal(cpu()->softirqs_overdue, 30 * NS_PER_SEC);
}

static uint64_t add_rtnl_owner(void)
{
	uint64_t owner = add_task(2);

	fake_members(kernel, "mutex", "count:4 wait_list:list owner:w");
	fake_set(kernel, define("rtnl_mutex", "mutex"), "mutex.owner", owner);
	return owner;
}

TEST(enterprise_sleep_is_dated_by_the_cpu_on_the_stack)
{
	boot_one_cpu("x86_64");
	fake_set(kernel, fake_at(kernel, add_rtnl_owner(), "task_struct.se"),
		 "sched_entity.exec_start", NOW - 60 * NS_PER_SEC);
	assert_int_equal(take()->rtnl.owner.idle_for, 60 * NS_PER_SEC);
}

TEST(enterprise_waiters_in_a_ring_with_no_head)
{
	boot_one_cpu("x86_64");

	uint64_t owner = add_task(2);

	fake_members(kernel, "mutex", "owner:w first_waiter:w");
	fake_members(kernel, "mutex_waiter", "list:list task:w");

	uint64_t mutex = define("rtnl_mutex", "mutex");
	uint64_t first = fake_list_init(kernel, fake_new(kernel, "mutex_waiter"));
	uint64_t second = fake_new(kernel, "mutex_waiter");

	fake_set(kernel, mutex, "mutex.owner", owner);
	assert_int_equal(take()->rtnl.waiters.count, 0);
	fake_set(kernel, mutex, "mutex.first_waiter", first);
	fake_set(kernel, first, "mutex_waiter.task", add_task(3));
	fake_set(kernel, second, "mutex_waiter.task", add_task(4));
	fake_list_append(kernel, first, second);
	assert_int_equal(take()->rtnl.waiters.count, 2);
}

TEST(enterprise_return_addresses_are_signed)
{
	boot_one_cpu("aarch64");

	uint64_t owner = add_rtnl_owner();
	uint64_t address = fake_define(kernel, "napi_disable", 64) + 16;

	fake_set(kernel, fake_at(kernel, owner, "task_struct.thread"), "thread_struct.sp",
		 stack_of(owner));
	fake_put(kernel, stack_of(owner), WORD, address & ~(UINT64_C(0x5a35) << 48));
	assert_true(lines_contain(&take()->rtnl.functions, "napi_disable"));
}

static void declare_rt_locks(void)
{
	fake_members(kernel, "rb_node", "parent:w rb_right:w rb_left:w");
	fake_members(kernel, "rt_mutex_base", "wait_lock:4 waiters:w[2] owner:w");
	fake_members(kernel, "rt_mutex_waiter", "tree:rb_node pi_tree:rb_node task:w");
	fake_members(kernel, "mutex", "rtmutex:rt_mutex_base");
}

static uint64_t add_rt_waiter(int32_t pid)
{
	uint64_t waiter = fake_new(kernel, "rt_mutex_waiter");

	fake_set(kernel, waiter, "rt_mutex_waiter.task", add_task(pid));
	return waiter;
}

TEST(enterprise_rt_mutex)
{
	boot_one_cpu("x86_64");
	declare_rt_locks();

	uint64_t mutex = define("rtnl_mutex", "mutex"), owner = add_task(2),
		 root = add_rt_waiter(3), child = add_rt_waiter(4);

	fake_set(kernel, owner, "task_struct.state", 0x1000); /* TASK_RTLOCK_WAIT */
	fake_set(kernel, mutex, "rt_mutex_base.owner", owner | 1);
	fake_put(kernel, fake_at(kernel, mutex, "rt_mutex_base.waiters"), WORD, root);
	fake_set(kernel, root, "rb_node.rb_right", child);
	fake_put(kernel, child, WORD, root); /* __rb_parent_color */

	const struct rtnl *rtnl = &take()->rtnl;

	assert_int_equal(rtnl->owner.pid, 2);
	assert_int_equal(rtnl->owner.state, 'D');
	assert_int_equal(rtnl->waiters.count, 2);
	assert_int_equal(rtnl->waiters.items[0].pid + rtnl->waiters.items[1].pid, 3 + 4);
}

static struct net_device *device_named(const char *name)
{
	return devices_named(take()->devices, name);
}

TEST(enterprise_rt_spinlock_of_a_running_qdisc)
{
	boot_one_cpu("x86_64");
	declare_rt_locks();
	fake_members(kernel, "Qdisc", "seqlock:rt_mutex_base");
	fake_device(kernel, "eth1", 1);

	uint64_t qdisc = device_named("eth1")->queues.items[0].qdisc.address;

	fake_set(kernel, qdisc, "Qdisc.flags", 0x100); /* TCQ_F_NOLOCK */
	assert_known(device_named("eth1")->queues.items[0].qdisc.running, 0);
	fake_set(kernel, fake_at(kernel, qdisc, "Qdisc.seqlock"), "rt_mutex_base.owner", running);
	assert_true(device_named("eth1")->queues.items[0].qdisc.running.value);
}

TEST(enterprise_xdp_state_is_absent_or_outlives_the_program)
{
	boot_one_cpu("x86_64");
	assert_false(device_named("eth0")->xdp_is_known);
	fake_members(kernel, "net_device", "xdp_state:w");

	uint64_t modes = fake_alloc(kernel, 6 * WORD, WORD);

	fake_set(kernel, fake_device(kernel, "eth1", 1), "net_device.xdp_state", modes);
	assert_true(device_named("eth1")->xdp_is_known);
	assert_false(device_named("eth1")->has_xdp);
	fake_put(kernel, modes + 2 * WORD, WORD, running);
	assert_true(device_named("eth1")->has_xdp);
}

TEST(enterprise_no_generic_interrupts_is_no_damage)
{
	boot_one_cpu("s390x");
	assert_false(take()->irqs_damaged);
	fake_define(kernel, "irq_to_desc", 16);
	assert_true(take()->irqs_damaged);
}

TEST(enterprise_ports_of_one_function_get_the_vectors_of_their_rings)
{
	boot_one_cpu("x86_64");
	fake_device(kernel, "eth1", 1);

	struct snapshot *snapshot = take();
	struct net_device *first = devices_named(snapshot->devices, "eth0");
	struct net_device *second = devices_named(snapshot->devices, "eth1");

	first->bus_address = second->bus_address = "0000:3b:00.0";
	for (int32_t number = 40; number < 43; number++) {
		vec_push(&kernel->scope, &first->irqs)->number = number;
		if (number != 42)
			vec_push(&kernel->scope, &first->hardware.rings)->irq = number;
		if (number != 40)
			vec_push(&kernel->scope, &second->hardware.rings)->irq = number;
	}
	snapshot_deal_irqs(snapshot);
	assert_int_equal(first->irqs.count, 2);
	assert_false(first->irqs.items[0].serves_sibling);
	assert_true(first->irqs.items[1].serves_sibling);
	assert_int_equal(second->irqs.count, 1);
	assert_int_equal(second->irqs.items[0].number, 42);
}

static void link_two(uint64_t a, uint64_t b)
{
	for (size_t at = 0; at < 2 * WORD; at += WORD) {
		fake_put(kernel, a + at, WORD, b);
		fake_put(kernel, b + at, WORD, a);
	}
}

TEST(enterprise_crash_that_lists_only_the_running_tasks)
{
	boot_one_cpu("aarch64");
	fake_members(kernel, "fdtable", "max_fds:4 fd:w");
	fake_define(kernel, "socket_file_ops", WORD);

	struct snapshot *snapshot = take();

	files_read(snapshot);
	assert_true(snapshot->files.table.damaged);

	fake_members(kernel, "task_struct", "tasks:list signal:w thread_node:list");
	fake_members(kernel, "signal_struct", "live:4 thread_head:list");

	uint64_t init = add_task(1), signal = fake_new(kernel, "signal_struct");

	fake_set(kernel, init, "task_struct.signal", signal);
	link_two(fake_at(kernel, define("init_task", "task_struct"), "task_struct.tasks"),
		 fake_at(kernel, init, "task_struct.tasks"));
	link_two(fake_at(kernel, signal, "signal_struct.thread_head"),
		 fake_at(kernel, init, "task_struct.thread_node"));
	snapshot = take();
	files_read(snapshot);
	assert_false(snapshot->files.table.damaged);
	assert_int_equal(snapshot->tasks.all.count, 1);
	assert_int_equal(snapshot->tasks.all.items->address, init);
}
