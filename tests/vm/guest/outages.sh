# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: the users of shared tables and queues. Those that call nft need
# "#: programs=nft" and "#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue".

# make_bond MODE [OPTION VALUE]...: bond0 over eth0, with eth0's address.
make_bond() {
	modprobe bonding max_bonds=0
	ip -batch - <<-END
		address flush dev eth0
		link set eth0 down
		link add bond0 type bond miimon 100 mode $*
		link set eth0 master bond0
		link set bond0 up
		address add $HERE/24 dev bond0
	END
}

# filter_output RULE
filter_output() {
	modprobe -qa crc32c_generic nft_ct nft_queue nfnetlink_queue || true
	nft "add table ip lab; add chain ip lab out { type filter hook output priority 0; }"
	nft "add rule ip lab out $*"
}

# track_flows LIMIT COUNT: TCP connections, which conntrack does not evict to make room.
track_flows() {
	filter_output ct state new accept
	sysctl -qw net.netfilter.nf_conntrack_max="$1"
	in_peer service listen port=6001 >/dev/null
	service connect to="$PEER" port=6001 count="$2" name=tracked >/dev/null
}

# meet_neighbours COUNT: sends to so many addresses on eth0's link.
meet_neighbours() {
	ip address add 10.2.0.1/16 dev eth0
	ip -n peer route add local 10.2.1.0/24 dev peer0
	ip -n peer route add 10.2.0.0/24 dev peer0
	for neighbour in $(seq "$1"); do
		traffic udp-send to="10.2.1.$neighbour" port=9 2>/dev/null || true
	done
}

# hoard_tcp COUNT: leaves 30 kB unread on each of so many connections.
hoard_tcp() {
	service listen port=6002 reads=0 name=hoarder >/dev/null
	in_peer service connect to="$HERE" port=6002 count="$1" size=30000 >/dev/null
	sleep 1
}

# hoard_udp COUNT: leaves 30 kB unread on each of so many ports.
hoard_udp() {
	service udp-ports port=6100 count="$1" name=hoarder >/dev/null
	for hoard_port in $(seq 6100 $((6099 + $1))); do
		udp_in 20 port="$hoard_port" size=1400 gap=0
	done
}

# make_orphans COUNT: closed sockets that cannot go, as their reader takes nothing.
make_orphans() {
	in_peer sysctl -qw net.ipv4.tcp_rmem="4096 4096 4096"
	in_peer service listen port=6003 reads=0 >/dev/null
	service connect to="$PEER" port=6003 count="$1" size=12000 leave=1
	in_peer sysctl -qw net.ipv4.tcp_rmem="4096 131072 6291456"
}

# use_ports COUNT: connections to one address and port, from a range of 100 ports.
use_ports() {
	sysctl -qw net.ipv4.ip_local_port_range="40000 40099"
	in_peer service listen port=6004 >/dev/null
	service connect to="$PEER" port=6004 count="$1" name=client >/dev/null
}

# start_guest: a reader of the tap vnet0, to which packets flow. Prints its pid.
start_guest() {
	modprobe tun
	service tap dev=vnet0 name=qemu-kvm
	ip -batch - <<-END
		link set vnet0 txqueuelen 100 up
		address add 10.3.0.1/24 dev vnet0
		neighbour add 10.3.0.2 lladdr 52:54:00:00:03:02 dev vnet0
	END
	traffic udp-send to=10.3.0.2 port=9 count=0 gap=10000 >/dev/null &
}

# start_inspector: a reader of NFQUEUE 3, through which packets flow. Prints its pid.
start_inspector() {
	filter_output udp dport 19 queue num 3
	service nfqueue queue=3 name=inspector
	traffic udp-send to="$PEER" port=19 count=0 gap=10000 >/dev/null 2>&1 &
}

# hold_rtnl: for ever, with four tasks waiting for it.
hold_rtnl() {
	fact pid "$(service hold-rtnl dev=lo name=holder)"
	sleep 0.5
	for _ in 1 2 3 4; do ip link show >/dev/null & done
}

# unbind_in_use: removes eth0 from its driver while ethtool holds a reference to it.
unbind_in_use() {
	ethtool -p eth0 &
	sleep 1
	unbind_device=$(pci_in_slot 03)
	basename "$unbind_device" >"$unbind_device/driver/unbind" &
}
