# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# RPS steers eth0's packets to CPU 1, where a real-time task keeps ksoftirqd from running.
#: tracing=0
link_up
leave_cpu1
pin_irqs 03 0
sysctl -qw kernel.sched_rt_runtime_us=-1
echo 2 >/sys/class/net/eth0/queues/rx-0/rps_cpus
good_start
save_results
stream_in gap=2000
expect_fault softirq-starved None
on_cpu 1 traffic hog &
sleep 0.5
# A burst that takes more than one round of softirqs hands them over to ksoftirqd.
udp_in 100 gap=0 size=6000 gso=100
fact task hog
fact at_least 10
sleep 12
panic_now
