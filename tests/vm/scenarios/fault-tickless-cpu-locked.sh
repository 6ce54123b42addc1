# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A nohz_full CPU runs one program and takes a client's interrupts. It locks up in an interrupt.
#: tracing=0
#: fault_module=1
#: ending=nmi
#: cmdline=tsc=reliable nohz_full=1
#? verdict=fault
#? class=softirq-starved
#? dev=None|eth0
#? reach=host|device
#? ongoing=1
leave_cpu1
routed_up
start_client
# Saving anything waits for every CPU, so it cannot be done later.
keep_state
check grep -qx 1 /sys/devices/system/cpu/nohz_full
on_cpu 1 sh -c 'while :; do :; done' &
before_fault client
inject lock-up program 1
after_fault client
sleep 10
check unanswered
end_guest unanswered
