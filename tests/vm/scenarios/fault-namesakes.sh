# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A transmit hang on eth0, while a container's busy veth and the other NIC are called eth0 too.
link_up
start_sinks
ip -n peer -batch - <<-END
	link set peer0 down
	link set peer0 name eth0
	link set eth0 up
	neighbour replace $HERE lladdr 52:54:00:00:00:01 dev eth0
END
add_namespace box
ip link add box0 type veth peer name eth0 netns box
ip address add 10.1.0.1/24 dev box0
ip link set box0 up
ip -n box address add 10.1.0.2/24 dev eth0
ip -n box link set eth0 up
wait_until ping -c 1 -W 1 "$PEER"
start_tracing
ip netns exec box traffic udp-send to=10.1.0.1 port=9 count=0 gap=50000 &
stream_in
udp_out 20
sleep 0.5
expect_fault tx-not-completing eth0 0
fact netns "$(readlink /proc/self/ns/net | tr -cd 0-9)"
e1000_write 03 tx-control 0
stream_out
hold
