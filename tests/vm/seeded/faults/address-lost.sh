# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The host's addresses are taken away, as when a lease runs out.
#? weight=1.5
#? place=address
strike() {
	ip address flush dev "$UPLINK" scope global
}
