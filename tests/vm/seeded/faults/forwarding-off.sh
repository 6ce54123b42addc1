# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A reload of sysctl.conf switches forwarding off.
#? weight=3
#? needs=topology:pods|router
#? place=forwarding
strike() {
	sysctl -qw net.ipv4.ip_forward=0 net.ipv6.conf.all.forwarding=0
}
