# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# e1000's interrupt is masked until a poll that nobody asked for finds the work done.
#: fault_module=1
link_up
patient_watchdog
good_start
expect_fault irq-lost eth0 0
fact ongoing 0
e1000_write 03 interrupt-mask 0xffffffff
stream_out
sleep 3
inject poll eth0
sleep 2
