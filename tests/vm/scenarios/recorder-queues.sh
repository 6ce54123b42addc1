# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Stalls of an igb that its watchdog does not see, under a plain start on a container host.
#: tracing=0
#: nic=igb
#: peer_nic=e1000
#: format=elf
#: fault_module=1
#: interpreter=dash
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

# await NAME: give the watcher 20 s.
await() {
	began=$(now)
	for _ in $(seq 100); do
		! frozen || break
		sleep 0.2
	done
	fact "$1.seconds" "$began $(now)"
	sleep 0.5
	try "$1" recorder status
}

reset() {
	check recorder stop --discard
	ip link set eth0 down
	ip link set eth0 up
	ip neighbour replace "$PEER" lladdr 52:54:00:00:00:02 dev eth0
	wait_until ping -c 1 -W 1 "$PEER"
	spread_queues
}

# A few packets die in queue 0, while queue 1 sends.
dead_queue() {
	check recorder start --size 4M
	taskset 2 traffic udp-send to="$PEER" port=9 count=0 gap=20000 &
	sleep 4
	try "$1.healthy" recorder status
	igb_stop_queue 0
	on_cpu 0 traffic udp-send to="$PEER" port=9 count=3 gap=2000
	await "$1"
	kill $!
	fact "$1.timeouts" "$(txq eth0 tx_timeout)"
	reset
}

# The queue is restarted without a wake, so nothing runs its qdisc.
forget_qdisc() {
	check recorder start --size 4M
	inject stop-queue eth0
	on_cpu 0 traffic udp-send to="$PEER" port=9 count=30 gap=2000
	inject start-queue eth0
	await "$1"
	fact "$1.waiting" "$(backlog eth0) $(txq eth0 byte_queue_limits/inflight)"
}

link_up
start_sinks
spread_queues
patient_watchdog
tc qdisc replace dev eth0 root handle 1: mq
tc qdisc replace dev eth0 parent 1:1 fq
tc qdisc replace dev eth0 parent 1:2 fq
udp_out 5

# Each run of either tool leaves a line.
mkdir -p /usr/sbin
for tool in tc ethtool; do
	printf '#!/bin/sh\necho "%s $*" >>/calls\nexec /bin/%s "$@"\n' $tool $tool >/usr/sbin/$tool
	chmod +x /usr/sbin/$tool
done
check recorder start --size 4M
sleep 4
: >/calls
sleep 8
keep idle.calls cat /calls
check recorder stop

add_container 1
dead_queue with-tc
keep stall.calls cat /calls
rm /usr/sbin/tc
mv /bin/tc /tc
dead_queue without-tc
mv /tc /bin/tc

# A shaper may hold packets.
tc qdisc replace dev eth0 parent 1:2 netem delay 60s
check recorder start --size 4M
on_cpu 1 traffic udp-send to="$PEER" port=9 count=5 gap=2000
sleep 10
try shaped recorder status
check recorder stop
tc qdisc replace dev eth0 parent 1:2 fq

forget_qdisc with-fq
reset
tc qdisc del dev eth0 root
expect_fault qdisc-not-run eth0 0
forget_qdisc with-default
