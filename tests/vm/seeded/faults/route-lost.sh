# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The default routes are deleted, or the remote network gets a blackhole.
#? weight=1.5
#? place=route
strike() {
	if [ "$VARIANT" = 0 ]; then
		ip route add blackhole 198.51.100.0/24
		ip route add blackhole 2001:db8:2::/64
	else
		ip route del default via "$PEER"
		ip route del ::/0 via "$PEER6"
	fi
}
