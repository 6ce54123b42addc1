# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A hypervisor bridges three guests' taps to eth0. One is no longer read, as when its VM is paused.
#: tracing=0
#? verdict=partial
#? class=app-not-reading
#? dev=vnet3
#? reach=guest
#? ongoing=1
#? task=qemu-kvm
routed_up
modprobe -a bridge tun
ip link add br0 address 52:54:00:00:00:01 type bridge
ip link set eth0 master br0
configure br0
for number in 1 2 3; do
	guest=$(requests guest dev="vnet$number" address="192.0.2.1$number" name=qemu-kvm)
	ip link set "vnet$number" master br0 up
	in_far requests ask-udp to="192.0.2.1$number" port=7 name="client$number" >/dev/null
done
in_far traffic udp-send to=192.0.2.13 port=9 count=0 gap=20000 burst=5 &
fact pid "$guest"
before_fault client1 client2 client3
kill -STOP "$guest"
after_fault client3
sleep 11
check [ "$(counter vnet3 tx_dropped)" -gt 0 ]
conclude only_victim_waits client1 client2
