# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Transmit and receive paths that are hard to pair. Each case has its own UDP payload size,
# and lies between the trace markers "begin CASE" and "end CASE".
# Facts: CASE.devices (in the order crossed), CASE.packets and CASE.len (as transmitted).
modprobe -q dummy numdummies=0
modprobe -q bonding max_bonds=0
link_up
add_namespace far
start_sinks
ip netns exec far traffic udp-receive port=9 name=far-sink >/dev/null

# sends CASE DEVICES COUNT PAYLOAD COMMAND...
sends() {
	fact "$1.devices" "$2"
	fact "$1.packets" "$3"
	fact "$1.len" $(($4 + 42))
	name=$1 count=$3 size=$4
	shift 4
	mark "begin $name"
	"$@" port=9 count="$count" size="$size" gap=3000
	sleep 0.1
	mark "end $name"
}

# subnet DEVICE N: DEVICE gets 10.N.0.1 and a neighbour 10.N.0.2 with peer0's MAC address.
subnet() {
	ip -batch - <<-END
		address add 10.$2.0.1/24 dev $1
		link set $1 up
		neighbour add 10.$2.0.2 lladdr 52:54:00:00:00:02 dev $1
	END
}

# veth_to_far NAME N: a pair whose far end, NAME-far, answers to 10.N.0.2.
veth_to_far() {
	ip link add "$1" type veth peer name "$1-far" address 52:54:00:00:00:02 netns far
	ip -n far address add "10.$2.0.2/24" dev "$1-far"
	ip -n far link set "$1-far" up
}

ip link add dummy0 type dummy
subnet dummy0 1
ip link add vlan7 link eth0 type vlan id 7
subnet vlan7 2
ip -n peer link add peer-vlan7 link peer0 type vlan id 7
ip -n peer address add 10.2.0.2/24 dev peer-vlan7
ip -n peer link set peer-vlan7 up
veth_to_far slave0 3
ip link add bond0 type bond mode active-backup
ip link set slave0 master bond0
subnet bond0 3
veth_to_far port0 4
ip link add br0 type bridge mcast_snooping 0
ip link set port0 master br0 up
subnet br0 4
veth_to_far veth0 5
subnet veth0 5
sysctl -qw net.ipv4.ip_forward=1
ip -n peer route add 10.5.0.0/24 via "$HERE"
ip -n far route add default via 10.5.0.1
# Teach the bridge its one address, so that it does not flood clones.
wait_until ping -c 1 -W 1 10.4.0.2
wait_until ping -c 1 -W 1 10.3.0.2
ethtool -K eth0 tso off 2>/dev/null
ethtool -K eth0 tx-udp-segmentation off 2>/dev/null || true

start_tracing
sends reuse eth0 60 101 on_cpu 1 traffic udp-send to="$PEER"
sends early-free dummy0 20 102 traffic udp-send to=10.1.0.2
sends vlan "vlan7 eth0" 20 103 traffic udp-send to=10.2.0.2
sends bond "bond0 slave0" 20 104 traffic udp-send to=10.3.0.2
sends bridge "br0 port0" 20 105 traffic udp-send to=10.4.0.2
sends veth veth0 20 106 traffic udp-send to=10.5.0.2
sends loopback lo 20 107 traffic udp-send to=127.0.0.1
sends forward "peer0 veth0" 20 108 in_peer traffic udp-send to=10.5.0.2
sends udp-read peer0 20 109 in_peer traffic udp-send to="$HERE"
sends gso eth0 10 4000 traffic udp-send to="$PEER" gso=1000
fact gso.segments 4
fact gso.segment_len 1042
