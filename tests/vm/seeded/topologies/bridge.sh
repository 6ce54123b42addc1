# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A hypervisor, whose two guests are bridged to the NIC by their taps.
modprobe -a bridge tun
ip link add br0 address 52:54:00:00:00:01 type bridge
ip link set eth0 master br0
use_uplink br0
export SITES="guest1 guest2"
for number in 1 2; do
	add_machine "guest$number"
	users wire dev="vnet$number" netns="/run/netns/guest$number" name=qemu-kvm >"/run/qemu$number"
	ip link set "vnet$number" master br0 up
	give_addresses "guest$number" eth0 "192.0.2.1$number" "2001:db8:1::1$number" "$PEER" "$PEER6"
done
address_of() {
	by_family "192.0.2.1${1#guest}" "2001:db8:1::1${1#guest}"
}
