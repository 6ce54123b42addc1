# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Someone sets the NIC down.
#? place=device-down
strike() {
	ip link set eth0 down
}
