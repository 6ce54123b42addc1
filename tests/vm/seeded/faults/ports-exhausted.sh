# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The range of local ports gets too small.
#? place=table
strike() {
	sysctl -qw net.ipv4.ip_local_port_range="40000 40001"
}
