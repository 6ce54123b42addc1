# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Open vSwitch loses its flows, and no daemon is there to put them back.
#? weight=3
#? needs=topology:ovs
#? place=ovs
strike() {
	ovs-dpctl del-flows ovs-system
}
