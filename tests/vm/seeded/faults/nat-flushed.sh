# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The NAT rules are flushed.
#? weight=3
#? needs=topology:pods
#? place=nat
strike() {
	nft flush table inet nat
}
