# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One guest no longer reads its tap.
#? weight=4
#? needs=topology:bridge
#? place=reader
strike() {
	kill -STOP "$(cat /run/qemu1)"
}
