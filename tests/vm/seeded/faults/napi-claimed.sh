# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A NAPI is marked as scheduled, and is on no list.
#: fault_module=1
#? needs=kernel:bookworm
#? place=napi
strike() {
	wait_until inject claim-napi eth0
}
