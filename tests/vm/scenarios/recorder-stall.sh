# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 holds a few packets without ever stopping its queue, so the watchdog sees nothing.
# Then it recovers, and a flood follows before the dump.
#: tracing=0
#: panic=0
#: interpreter=dash
#: stuck=8
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
echo 100000 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_min
udp_out 20
if [ "$PANIC" = 1 ]; then set -- --panic; else set --; fi
check recorder start --dev eth0 --size 1M "$@"
mv /recorder /moved-away
udp_out 20
sleep 0.2
save_results

expect_fault tx-not-completing eth0 0
fact stuck "$STUCK"
# With its interrupts on, e1000 would notice the hang itself and stop the queue.
e1000_write 03 interrupt-mask 0xffffffff
udp_out "$STUCK" gap=200000
[ "$PANIC" = 0 ] || await_panic
wait_until frozen
sleep 7
queue_facts eth0
ip link set eth0 down
ip link set eth0 up
ip neighbour replace "$PEER" lladdr 52:54:00:00:00:02 dev eth0
wait_until ping -c 1 -W 1 "$PEER"
flood
mv /moved-away /recorder
try status recorder status
