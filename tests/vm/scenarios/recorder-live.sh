# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# netdev-times reads the running kernel: first under load, and then with a dead transmitter. The
# recorder's buffer is saved while it records, and again once it is frozen.
#: tracing=0
#: timeout=900
#: memory=1024
#: looks=20
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
tcp_out 0 size=65536 gap=0 name=upload &
tcp_in 0 size=65536 gap=0 name=download &
sleep 2
for look in $(seq "$LOOKS"); do
	try "loaded$look" netdev-times live diagnose >/dev/null
done
try moving netdev-times compare live json >/dev/null
check killall upload download
sleep 1

echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_max
echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_min
check recorder start --size 4M --skb-offsets "$OFFSETS"
udp_out 20 gap=10000 name=sender
try save recorder save /results/recording
try status recorder status
udp_out 5 gap=10000 name=sender
expect_fault tx-not-completing eth0 0
stop_transmitter
udp_out 40 gap=20000 name=sender
wait_until logged "netdev-times-record: frozen"
try save-frozen recorder save /results/frozen
try save-again recorder save /results/frozen
try dead netdev-times live diagnose
try still netdev-times live compare json >/dev/null
