# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# At least this many events, none overwritten, for benchmarks. UDP and TCP cross virtio_net
# in both directions. With frees=0, no packet is ever seen to be read or freed.
# The buffers take 64 bytes of guest memory for each event, so raise "memory" with "events".
#: events=2000000
#: frees=1
#: nic=virtio
#: memory=768
#: timeout=3000
link_up
start_sinks
export BUFFER_KB=$((EVENTS / 32))
if [ "$FREES" = 1 ]; then
	start_tracing
else
	# shellcheck disable=SC2046 # one word for each event
	start_tracing $(echo "$ALL_EVENTS" | xargs -n 1 | grep -v '^skb:')
fi

total() {
	cat "$TRACEFS"/per_cpu/cpu*/stats | awk -v key="$1:" '$1 == key { n += $2 } END { print n }'
}

while [ "$(total entries)" -lt "$EVENTS" ]; do
	udp_out 2000 burst=32 gap=200 &
	udp_in 2000 burst=32 gap=200
	wait
	tcp_in 500 gap=0
	check [ "$(total overrun)" = 0 ]
done
stop_tracing
fact events "$(total entries)"
