# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The driver stops a queue, and does not wake it.
#: fault_module=1
#? needs=kernel:bookworm
#? place=driver-queue
strike() {
	inject stop-queue eth0 0
}
