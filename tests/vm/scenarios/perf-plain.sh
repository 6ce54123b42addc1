# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Datagrams in both directions, recorded again until the trace has nothing that perf's script
# gets wrong: no drop, no interrupt during NET_RX, and no free before its net_dev_xmit.
link_up
# A jumbo frame arrives in fragments, and only then does a UDP read fire its tracepoint.
ip link set eth0 mtu 9000
in_peer ip link set peer0 mtu 9000
wait_until ping -c 1 -W 1 "$PEER"
start_sinks

is_plain() {
	awk '
	{ cpu = $0; sub(/^[^[]*\[/, "", cpu); cpu += 0; skb = $0; sub(/.*skbaddr=/, "", skb) }
	{ sub(/ .*/, "", skb) }
	/ softirq_entry: vec=3/ { inside[cpu] = 1 }
	/ softirq_exit: vec=3/ { inside[cpu] = 0 }
	/ net_dev_queue: / { queued[skb] = 1 }
	/ net_dev_xmit: / { queued[skb] = 0 }
	/ kfree_skb: / || (/ irq_handler_entry: / && inside[cpu]) { exit 1 }
	/ consume_skb: / && queued[skb] { exit 1 }
	' "$TRACEFS/trace"
}

attempt() {
	: >"$TRACEFS/trace"
	echo 1 >"$TRACEFS/tracing_on"
	# Each sender runs on the CPU of its own interrupt, which then waits for it.
	taskset 2 traffic udp-send to="$PEER" port=9 count=5 gap=30000 size=4000
	in_peer taskset 1 traffic udp-send to="$HERE" port=9 count=5 gap=30000 size=4000
	sleep 0.1
	stop_tracing
	is_plain
}

start_tracing
wait_until attempt
