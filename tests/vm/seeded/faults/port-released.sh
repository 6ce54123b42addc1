# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The NIC is taken out of its bond or bridge.
#? weight=3
#? needs=topology:bond|bridge
#? place=master
strike() {
	ip link set eth0 nomaster
}
