# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Secrets in packets that are recorded with their headers, and in packets that wait in a hung NIC.
# Memory is not zeroed, as on RHEL, so what crossed only loopback lies behind eth0's short packets.
#: tracing=0
#: cmdline=init_on_alloc=0
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
filter_output udp dport 5432 drop
echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_max
echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_min
pings 2 "$PEER"
# Enough for `sockets json` to write for a while.
for port in 10000 14000 18000; do
	service udp-ports port="$port" count=3900 >/dev/null
done
check recorder start --dev eth0 --size 1M --skb-offsets "$OFFSETS"

# These wrap the buffer, so that later records are written over saved secrets.
on_cpu 0 traffic udp-send to="$PEER" port=9 count=2500 gap=2000 burst=5 mark=SentPassword_
udp_in 20 mark=GotPassphrase

# Both kinds are short enough to take their buffers from the same slab.
taskset 1 traffic udp-send to=127.0.0.1 port=9 count=0 gap=2000 size=80 mark=WombatKey4711 &
on_cpu 0 traffic udp-send to="$PEER" port=9 count=100 gap=5000 size=1
kill $!

for _ in 1 2 3 4 5 6; do
	udp_out 1 port=5432 2>/dev/null || true
done
fact firewall_drops 6

expect_fault tx-not-completing eth0 0
stop_transmitter
udp_out 40 gap=20000 from_port=7000 mark=QueuedPrivate name=sender
fact stuck 40
hold
queue_facts eth0
check [ "$(backlog eth0)" -gt 0 ]
try freeze recorder freeze
