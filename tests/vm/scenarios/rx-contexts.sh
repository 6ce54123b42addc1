# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Receiving outside the usual interrupt, softirq, poll sequence. Each case lies between
# the trace markers "begin CASE" and "end CASE".
# Facts: CASE.packets and CASE.len (as netif_receive_skb shows it on eth0).
#: nic=virtio
link_up
start_sinks

# receives CASE PAYLOAD [OPTION]...
receives() {
	name=$1 size=$2
	shift 2
	fact "$name.packets" 30
	fact "$name.len" $((size + 28))
	mark "begin $name"
	in_peer taskset 1 traffic udp-send to="$HERE" port=9 count=30 gap=5000 size="$size" "$@"
	sleep 0.1
	mark "end $name"
}

start_tracing
receives plain 101

# The interrupt stays on CPU 1, and the softirq on CPU 0 has none.
echo 1 >/sys/class/net/eth0/queues/rx-0/rps_cpus
receives rps 102
echo 0 >/sys/class/net/eth0/queues/rx-0/rps_cpus

# A socket learns which NAPI to poll only if it is connected.
poller=$(on_cpu 1 traffic udp-receive port=10 from="$PEER" from_port=10 busy_poll=20000 name=poller)
fact busy-poll.pid "$poller"
receives busy-poll 103 port=10 from_port=10
kill "$poller"

echo 1 >/sys/class/net/eth0/threaded
receives threaded 104
