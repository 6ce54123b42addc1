# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A routing rule prohibits the remote network.
#? place=rule
strike() {
	ip -4 rule add pref 100 to 198.51.100.0/24 prohibit
	ip -6 rule add pref 100 to 2001:db8:2::/64 prohibit
}
