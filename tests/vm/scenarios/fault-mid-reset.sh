# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# e1000's interrupts are masked, and the dump comes just after the watchdog began its reset.
#: stop=0
link_up
good_start
expect_fault irq-lost eth0 0
fact may_be_alternative 1
e1000_write 03 interrupt-mask 0xffffffff
stream_out size=1400
until grep -qx 0 /sys/class/net/eth0/carrier; do sleep 0.05; done
echo c >/proc/sysrq-trigger
