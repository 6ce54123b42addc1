# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The gateway dies.
#? weight=2
#? place=outside
strike() {
	ip -n peer address flush dev "$PEER_LINK"
	in_peer sysctl -qw net.ipv4.ip_forward=0 net.ipv6.conf.all.forwarding=0
}
