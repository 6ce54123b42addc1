# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# CPU 1, which takes eth0's interrupt, never gets to poll it. A kernel thread spins there
# with form=bh-off or irqs-off. With form=hog, a real-time task shuts out the NAPI thread.
#: form=bh-off
#: fault_module=1
link_up
leave_cpu1
patient_watchdog
if [ "$FORM" = hog ]; then
	sysctl -qw kernel.sched_rt_runtime_us=-1
	echo 1 >/sys/class/net/eth0/threaded
	taskset -p 2 "$(ps | awk '/[[]napi.eth0/ { print $1 }')" >/dev/null
fi
good_start
# Saving anything waits for every CPU, so it cannot be done later.
save_results
stream_in
stream_out
sleep 0.5
expect_fault softirq-starved eth0
fact cpu 1
if [ "$FORM" = hog ]; then
	fact task hog
	on_cpu 1 traffic hog &
else
	fact task spinner
	inject spin "$FORM" 1
fi
sleep 1
received=$(counter eth0 rx_packets)
hold
check [ "$(counter eth0 rx_packets)" = "$received" ]
panic_now
