# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A hypervisor's bridge is deleted and made again with its uplink. With fault=1 it does not get the
# guests' taps back.
#: fault=1
#: tracing=0
#? fault=0: verdict=clear
#? fault=1: verdict=fault
#? class=blocked-here
#? hop=bridge
#? dev=vnet1|vnet2
#? reach=service
#? ongoing=1
routed_up
modprobe -a bridge tun
make_bridge() {
	ip link add br0 address 52:54:00:00:00:01 type bridge
	ip link set eth0 master br0
	configure br0
}
make_bridge
for number in 1 2; do
	requests guest dev="vnet$number" address="192.0.2.1$number" name=qemu-kvm >/dev/null
	ip link set "vnet$number" master br0 up
	in_far requests ask-udp to="192.0.2.1$number" port=7 name="client$number" >/dev/null
done
start_client
before_fault client1 client2
ip link del br0
make_bridge
if [ "$FAULT" = 0 ]; then
	for number in 1 2; do ip link set "vnet$number" master br0; done
	sleep 10
	conclude answers_come client client1 client2
fi
after_fault client1
sleep 10
conclude only_victim_waits client
