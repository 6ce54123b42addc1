# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A router between the gateway and a machine on a VLAN.
forward
add_vlan 200
add_machine lan
export SITES=lan
ip -n peer link set peer0.200 netns lan
give_addresses host eth0.200 10.200.0.1 fd00:200::1
give_addresses lan peer0.200 10.200.0.2 fd00:200::2 10.200.0.1 fd00:200::1
ip -n peer route add 10.200.0.0/24 via "$HERE"
ip -n peer route add fd00:200::/64 via "$HERE6"
address_of() {
	by_family 10.200.0.2 fd00:200::2
}
