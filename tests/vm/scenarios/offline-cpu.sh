# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# CPU 1 records events and then goes offline. CPU 3 is possible, but never comes up.
#: cpus=3,maxcpus=4
link_up
start_sinks
start_tracing
mixed_traffic 5
pin_irqs 03 2
echo 0 >/sys/devices/system/cpu/cpu1/online
fact offline_cpu 1
fact offline_time "$(now)"
mixed_traffic 5
