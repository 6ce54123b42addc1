# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# CPU 1 runs no softirq for three seconds, and all is well again at the dump.
#: fault_module=1
link_up
leave_cpu1
patient_watchdog
good_start
stream_in
stream_out
sleep 0.5
expect_fault softirq-starved eth0
fact ongoing 0
fact task spinner
inject spin briefly 1
hold
