# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#: containers=30
# Containers whose veths are called eth0 and eth1, and one whose eth0 is a macvlan on the NIC eth0.
# Facts: NAMESPACE.inode, and NAMESPACE.rx and NAMESPACE.tx as the kernel counts them for its eth0.
link_up
start_sinks
for number in $(seq "$CONTAINERS"); do
	add_namespace "box$number"
	ip -batch - <<-END
		link add veth$number type veth peer name eth0 netns box$number
		link add side$number type veth peer name eth1 netns box$number
		address add 10.1.$number.1/24 dev veth$number
		link set veth$number up
	END
	ip -n "box$number" -batch - <<-END
		address add 10.1.$number.2/24 dev eth0
		link set eth0 up
	END
done
add_namespace stacked
ip link add mv0 link eth0 netns stacked type macvlan
ip -n stacked -batch - <<-END
	link set mv0 name eth0
	address add 10.0.0.3/24 dev eth0
	link set eth0 up
	neighbour add $PEER lladdr 52:54:00:00:00:02 dev eth0
END

# packets rx|tx [COMMAND THAT ENTERS A NAMESPACE]...
packets() {
	packets_column=$([ "$1" = rx ] && echo 3 || echo 11)
	shift
	# shellcheck disable=SC2016 # awk's own
	"$@" awk -v column="$packets_column" '$1 == "eth0:" { print $column }' /proc/net/dev
}

rx_before=$(packets rx) tx_before=$(packets tx)
start_tracing
udp_in 40
udp_out 50
ip netns exec stacked traffic udp-send to="$PEER" port=9 count=7 gap=2000 size=333
for number in $(seq "$CONTAINERS"); do
	nsenter -n"/run/netns/box$number" ping -q -i 0.01 -c "$((number % 5 + 1))" "10.1.$number.1" \
		>/dev/null
done
tcp_in 20 size=1000
sleep 0.3
stop_tracing
fact host.inode "$(stat -Lc %i /proc/self/ns/net)"
fact host.rx "$(($(packets rx) - rx_before))"
fact host.tx "$(($(packets tx) - tx_before))"
for name in box1 box2 stacked; do
	fact "$name.inode" "$(stat -Lc %i "/run/netns/$name")"
	fact "$name.rx" "$(packets rx nsenter -n"/run/netns/$name")"
	fact "$name.tx" "$(packets tx nsenter -n"/run/netns/$name")"
done
