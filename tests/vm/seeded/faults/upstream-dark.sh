# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Everything beyond the gateway goes dark.
#? weight=1.5
#? place=outside
strike() {
	ip -n peer -4 rule add pref 1 to 198.51.100.0/24 blackhole
	ip -n peer -6 rule add pref 1 to 2001:db8:2::/64 blackhole
	ip -n peer -4 rule add pref 2 iif uplink blackhole
	ip -n peer -6 rule add pref 2 iif uplink blackhole
}
