# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The driver counts bytes that it never completes.
#: fault_module=1
#? needs=kernel:bookworm
#? place=driver-queue
strike() {
	inject leak-bql eth0 3000000
}
