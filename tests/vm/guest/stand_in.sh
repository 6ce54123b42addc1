# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: eth0 is a stand-in device. A scenario sources this itself.

ORDERS=0

orders_are_done() {
	[ "$(od -An -tu1 -j 240 -N 1 "$(pci_in_slot 03)/config")" -eq "$ORDERS" ]
}

# order ACTION [WORD]...: as ask_host, but it waits.
order() {
	ORDERS=$((ORDERS + 1))
	ask_host "$@"
	wait_until orders_are_done
}

# take_dump NAME: the guest is stopped and dumped, and goes on. "at=NAME" chooses that dump.
take_dump() {
	order dump "$1"
}

has_netdev() {
	[ -n "$(find "$(pci_in_slot "$1")/" -maxdepth 3 -path '*/net/*' -prune)" ]
}

# stand_in_up [routed_up]: CPU N sends on eth0's queue N. Faults are set on the last, QUEUE.
stand_in_up() {
	sysctl -qw net.ipv6.conf.default.disable_ipv6=1
	modprobe -a "$NIC" "$PEER_NIC"
	# iavf makes its device later.
	[ "$NIC" != iavf ] || wait_until has_netdev 03
	check has_netdev 03
	"${1:-link_up}"
	QUEUE=$(($(find /sys/class/net/eth0/queues -name 'tx-*' | wc -l) - 1))
	if [ "$QUEUE" = 1 ]; then
		echo 1 >/sys/class/net/eth0/queues/tx-0/xps_cpus
		echo 2 >/sys/class/net/eth0/queues/tx-1/xps_cpus
	fi
	fact queue "$QUEUE"
	start_sinks
	# So that no answer to a datagram gets in the way of what a scenario counts.
	in_peer sysctl -qw net.ipv4.icmp_msgs_per_sec=0 net.ipv4.icmp_msgs_burst=0
}

# start_fault FAULT: one of FAULTS in rig/stand_ins/nic.py.
start_fault() {
	fact fault_time "$(now)"
	order fault "$1" "$QUEUE"
}

end_fault() {
	order fault none "$QUEUE"
	wait_until ping -c 1 -W 1 "$PEER"
}

# send_numbered COUNT [OPTION]...: on QUEUE, each datagram to a port of its own.
send_numbered() {
	send_count=$1
	shift
	on_cpu "$QUEUE" traffic udp-send to="$PEER" port=1000 ports=60000 count="$send_count" "$@"
}

# TCP flat out in both directions, and datagrams in bursts.
start_flood() {
	tcp_out 0 size=65536 gap=0 &
	tcp_in 0 size=65536 gap=0 &
	send_numbered 0 size=1000 gap=20000 burst=50 sndbuf=100000 name=flood &
}

stop_flood() {
	killall -q traffic flood reader peer-reader || true
	wait || true
}

timeouts() {
	cat "/sys/class/net/eth0/queues/tx-$QUEUE/tx_timeout"
}
