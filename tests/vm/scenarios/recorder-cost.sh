# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Time the same burst with the recorder off, on, on with addresses, and light, in turns.
#: tracing=0
#: text=0
#: format=elf
#: offsets=
#: rounds=7
#: packets=10000
#: run=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

uptime_now() {
	cut -d' ' -f1 /proc/uptime
}

interrupts() {
	awk '/eth0|peer0/ { for (i = 2; $i ~ /^[0-9]+$/; i++) n += $i } END { print n }' /proc/interrupts
}

# burst MODE: a line of MODE, start, end, packets, interrupts, buffer bytes and events
# overwritten.
burst() {
	sent=$(counter eth0 tx_packets) interrupted=$(interrupts)
	[ "$1" = off ] || : >"$INSTANCE/trace"
	began=$(uptime_now)
	udp_out "$PACKETS" gap=0
	echo "$1 $began $(uptime_now) $(($(counter eth0 tx_packets) - sent))" \
		$(($(interrupts) - interrupted)) \
		"$(cat "$INSTANCE"/per_cpu/cpu*/stats 2>/dev/null |
			awk '/^bytes/ { b += $2 } /^overrun/ { o += $2 } END { print b + 0, o + 0 }')"
}

link_up
start_sinks
udp_out "$PACKETS" gap=0
for _ in $(seq "$ROUNDS"); do
	burst off
	check recorder start --size 32M >/dev/null
	burst plain
	check recorder stop >/dev/null
	check recorder start --size 32M --skb-offsets "$OFFSETS" >/dev/null
	burst addresses
	check recorder stop >/dev/null
	check recorder start --size 32M --light >/dev/null
	burst light
	check recorder stop >/dev/null
done >/results/bursts
