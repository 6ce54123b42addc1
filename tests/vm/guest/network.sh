# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: devices and traffic. eth0 (10.0.0.1) is the NIC under test. It is
# wired to peer0 (10.0.0.2), which lives in the namespace "peer".

HERE=10.0.0.1
PEER=10.0.0.2

# busybox's shell would run its own, smaller versions.
ip() { /bin/ip "$@"; }
tc() { /bin/tc "$@"; }

in_peer() {
	nsenter -n/run/netns/peer "$@"
}

# on_cpu CPU COMMAND...
on_cpu() {
	on_cpu_mask=$((1 << $1))
	shift
	taskset "$on_cpu_mask" "$@"
}

# add_namespace NAME: IPv6 starts off, so that a link carries only what a scenario sends.
add_namespace() {
	ip netns add "$1"
	ip netns exec "$1" sysctl -qw net.ipv6.conf.default.disable_ipv6=1
}

# link_up [VIRTIO_NET OPTION]...: bring up both NICs and wait until they reach each other.
link_up() {
	sysctl -qw net.ipv6.conf.default.disable_ipv6=1
	add_namespace peer
	for link_model in $NIC $PEER_NIC; do
		case $link_model in
		virtio) modprobe -q virtio_net "$@" ;;
		*) modprobe -q "$link_model" ;;
		esac || true
	done
	ip link set "$(nic_in_slot 05)" netns peer name peer0
	ip link set "$(nic_in_slot 03)" name eth0
	# A built-in driver made its device before the default was set.
	sysctl -qw net.ipv6.conf.eth0.disable_ipv6=1
	[ -z "$QDISC" ] || tc qdisc replace dev eth0 root "$QDISC"
	ip -batch - <<-END
		link set lo up
		address add $HERE/24 dev eth0
		link set eth0 up
		neighbour add $PEER lladdr 52:54:00:00:00:02 dev eth0
	END
	ip -n peer -batch - <<-END
		address add $PEER/24 dev peer0
		link set peer0 up
		neighbour add $HERE lladdr 52:54:00:00:00:01 dev peer0
	END
	pin_irqs 05 0
	pin_irqs 03 1
	wait_until ping -c 1 -W 1 "$PEER"
	fact dev eth0
	fact driver "$(basename "$(readlink /sys/class/net/eth0/device/driver)")"
	fact irqs "$(irqs_in_slot 03 | xargs)"
}

# pci_in_slot SLOT: the NIC's folder in sysfs. An igb is behind the port in that slot.
# s390x has channels instead.
pci_in_slot() {
	pci_slot=$1
	set -- "/sys/bus/pci/devices/0000:00:$1.0"/0000:*:00.0 "/sys/bus/pci/devices/0000:00:$1.0"
	[ -e "$1" ] || shift
	[ -e "$1" ] || set -- "/sys/bus/ccw/devices/0.0.00$pci_slot"
	echo "$1"
}

nic_in_slot() {
	basename "$(find "$(pci_in_slot "$1")/" -maxdepth 3 -path '*/net/*' -prune)"
}

irqs_in_slot() {
	ls "$(pci_in_slot "$1")/msi_irqs" 2>/dev/null || cat "$(pci_in_slot "$1")/irq" 2>/dev/null
}

# spread_queues: CPU N sends on eth0's queue N, whose interrupt it takes. For "#: nic=igb".
spread_queues() {
	for spread_cpu in $(seq 0 $((CPUS - 1))); do
		printf '%x\n' $((1 << spread_cpu)) >"/sys/class/net/eth0/queues/tx-$spread_cpu/xps_cpus"
		for spread_irq in /proc/irq/*/eth0-*-"$spread_cpu"; do
			echo "$spread_cpu" >"${spread_irq%/*}/smp_affinity_list"
		done
	done
}

# add_container NUMBER: a namespace boxNUMBER whose eth0 is a veth that sends to this one.
add_container() {
	add_namespace "box$1"
	ip -batch - <<-END
		link add veth$1 type veth peer name eth0 netns box$1
		address add 10.1.$1.1/24 dev veth$1
		link set veth$1 up
	END
	ip -n "box$1" -batch - <<-END
		address add 10.1.$1.2/24 dev eth0
		link set eth0 up
	END
	ip netns exec "box$1" traffic udp-send to="10.1.$1.1" port=9 count=0 gap=50000 name=pod &
}

# add_wireguard ALLOWED_IPS: tun0 here and in the peer, which waits for the first handshake.
add_wireguard() (
	umask 077
	wg genkey >/tmp/here
	wg genkey >/tmp/peer
	ip link add tun0 type wireguard
	ip -n peer link add tun0 type wireguard
	wg set tun0 listen-port 51820 private-key /tmp/here \
		peer "$(wg pubkey </tmp/peer)" endpoint "$PEER:51820" allowed-ips "$1"
	in_peer wg set tun0 listen-port 51820 private-key /tmp/peer \
		peer "$(wg pubkey </tmp/here)" allowed-ips "$1"
)

# pin_irqs SLOT CPU
pin_irqs() {
	for pin_irq in $(irqs_in_slot "$1"); do
		[ ! -e "/proc/irq/$pin_irq" ] || echo "$2" >"/proc/irq/$pin_irq/smp_affinity_list"
	done
}

# fd00::1 and fd00::2
ipv6_up() {
	sysctl -qw net.ipv6.conf.eth0.accept_dad=0 net.ipv6.conf.eth0.disable_ipv6=0
	in_peer sysctl -qw net.ipv6.conf.peer0.accept_dad=0 net.ipv6.conf.peer0.disable_ipv6=0
	ip address add fd00::1/64 dev eth0 nodad
	ip -n peer address add fd00::2/64 dev peer0 nodad
	wait_until ping -c 1 -W 1 fd00::2
}

# counter DEVICE NAME
counter() {
	cat "/sys/class/net/$1/statistics/$2"
}

# backlog DEVICE: packets in its root qdisc.
backlog() {
	tc -s qdisc show dev "$1" root | sed -n 's/.*backlog [^ ]* \([0-9]*\)p.*/\1/p'
}

# txq DEVICE FILE: a sysfs value of its first tx queue.
txq() {
	cat "/sys/class/net/$1/queues/tx-0/$2"
}

# pings COUNT ADDRESS [OPTION]...
pings() {
	ping -q -i 0.01 -c "$@" >/dev/null
}

# Readers for port 9 on both sides, so that datagrams sent there are not drops.
start_sinks() {
	traffic udp-receive port=9 name=sink >/dev/null
	in_peer traffic udp-receive port=9 name=peer-sink >/dev/null
}

# stream_out, stream_in [OPTION]...: 50 datagrams a second until the panic.
stream_out() {
	traffic udp-send to="$PEER" port=9 count=0 gap=20000 name=sender "$@" &
}

stream_in() {
	in_peer traffic udp-send to="$HERE" port=9 count=0 gap=20000 name=peer-sender "$@" &
}

# udp_out, udp_in COUNT [OPTION]...: to the sinks.
udp_out() {
	udp_count=$1
	shift
	traffic udp-send to="$PEER" port=9 count="$udp_count" gap=2000 "$@"
}

udp_in() {
	udp_count=$1
	shift
	in_peer traffic udp-send to="$HERE" port=9 count="$udp_count" gap=2000 "$@"
}

# tcp_out, tcp_in WRITES [OPTION]...: one connection, read to its end.
tcp_out() {
	tcp_writes=$1
	shift
	in_peer traffic tcp-receive port=5001 name=peer-reader >/dev/null
	traffic tcp-send to="$PEER" port=5001 count="$tcp_writes" gap=2000 "$@"
}

tcp_in() {
	tcp_writes=$1
	shift
	traffic tcp-receive port=5001 name=reader >/dev/null
	in_peer traffic tcp-send to="$HERE" port=5001 count="$tcp_writes" gap=2000 "$@"
}

# mixed_traffic N: N pings and 2N datagrams and TCP writes, each way. Needs the sinks.
mixed_traffic() {
	pings "$1" "$PEER"
	in_peer ping -q -i 0.01 -c "$1" "$HERE" >/dev/null
	udp_out $(($1 * 2))
	udp_in $(($1 * 2))
	tcp_out $(($1 * 2)) size=4000
	tcp_in $(($1 * 2)) size=4000
}
