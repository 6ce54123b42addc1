# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A static entry gives the gateway another machine's address.
#? place=neighbour
strike() {
	ip neighbour replace "$PEER" lladdr 52:54:00:00:00:77 dev "$UPLINK" nud permanent
	ip neighbour replace "$PEER6" lladdr 52:54:00:00:00:77 dev "$UPLINK" nud permanent
}
