# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# e1000 interrupts as fast as it can, with nothing to do. Tracing runs until the panic.
#: nic_options=mitigation=off
#: buffer_kb=32768
#: stop=0
# Only the trace shows the storm, and it ends before the dump does.
#? ongoing=1|None
link_up
leave_cpu1
good_start
interrupts() {
	awk '$NF == "eth0" { print $2 + $3 }' /proc/interrupts
}
before=$(interrupts)
expect_fault irq-storm eth0
e1000_write 03 interrupt-set 0x10 count=0 &
hold
fact interrupts $(($(interrupts) - before))
check [ $(($(interrupts) - before)) -gt 10000 ]
