# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A kernel thread keeps softirqs off on the CPU that takes the NIC's interrupts.
#: fault_module=1
#? needs=kernel:bookworm
#? place=cpu
leave_cpu1
strike() {
	inject spin for-ever 1
}
