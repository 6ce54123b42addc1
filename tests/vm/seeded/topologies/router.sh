# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A router between the gateway and a branch office, whose own router is on a VLAN.
forward
add_vlan 200
add_machine branch
add_machine lan
export SITES=lan
in_namespace branch sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
ip -n peer link set peer0.200 netns branch
ip -n branch link add office type veth peer name lan0 netns lan
give_addresses host eth0.200 10.200.0.1 fd00:200::1
give_addresses branch peer0.200 10.200.0.2 fd00:200::2 10.200.0.1 fd00:200::1
give_addresses branch office 10.201.0.1 fd00:201::1
give_addresses lan lan0 10.201.0.2 fd00:201::2 10.201.0.1 fd00:201::1
ip route add 10.201.0.0/24 via 10.200.0.2
ip route add fd00:201::/64 via fd00:200::2
ip -n peer route add 10.201.0.0/24 via "$HERE"
ip -n peer route add fd00:201::/64 via "$HERE6"
address_of() {
	by_family 10.201.0.2 fd00:201::2
}
