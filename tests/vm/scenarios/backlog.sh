# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Four large backlogs of this many packets, each of a payload size of its own: in a socket that is
# read late (100) or never (200), and in a qdisc that is emptied (300) or not (400).
#: packets=40000
#: nic=virtio
#: memory=768
#: timeout=900
ROOM=1000000000
link_up
late_reader=$(traffic udp-receive port=100 rcvbuf=$ROOM name=late)
stopped_reader=$(traffic udp-receive port=200 rcvbuf=$ROOM name=stopped)
kill -STOP "$late_reader" "$stopped_reader"
sysctl -qw net.ipv4.udp_mem="$ROOM $ROOM $ROOM"
export BUFFER_KB="$PACKETS"
start_tracing

# fill_qdisc SIZE
fill_qdisc() {
	tc qdisc add dev eth0 root netem delay 200s limit "$PACKETS"
	udp_out "$PACKETS" size="$1" sndbuf=$ROOM gap=0
}

late_socket_is_empty() {
	[ "$(ss -Huan 'sport = 100' | awk '{ print $2 }')" = 0 ]
}

for size in 100 200; do
	before=$(counter eth0 rx_packets)
	in_peer traffic udp-send to="$HERE" port=$size size=$size count="$PACKETS" burst=32 gap=200
	sleep 1
	fact "received.$size" $(($(counter eth0 rx_packets) - before))
done
fill_qdisc 300
tc qdisc del dev eth0 root
fill_qdisc 400
kill -CONT "$late_reader"
wait_until late_socket_is_empty
stop_tracing
check [ "$(cat "$TRACEFS"/per_cpu/cpu*/stats | grep -c '^overrun: [1-9]')" = 0 ]
fact packets "$PACKETS"
fact reader "$late_reader"
queue_facts eth0
