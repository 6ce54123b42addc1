# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One remote host no longer answers.
#? place=outside
strike() {
	ip -n far -4 rule add pref 2 from "$FAR" blackhole
	ip -n far -6 rule add pref 2 from 2001:db8:2::7 blackhole
}
