# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One guest's tap or pod's veth leaves the bridge.
#? weight=3
#? needs=topology:bridge|pods
#? place=master
strike() {
	ip link set vnet1 nomaster 2>/dev/null || ip link set veth1 nomaster
}
