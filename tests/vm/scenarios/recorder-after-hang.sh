# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 hangs under UDP and is reset. The dump is taken later, while healthy TCP waits in a shaper.
#: tracing=0
#: stop=0
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
check recorder start --dev eth0 --size 4M --skb-offsets "$OFFSETS"
udp_out 20 from_port=6000
sleep 0.5

expect_fault tx-not-completing eth0 0
fact ongoing 0
e1000_write 03 interrupt-mask 0xffffffff
udp_out 60 from_port=7000 size=1400 gap=10000 mark=QueuedPrivate
fact stuck 60
wait_until logged "NETDEV WATCHDOG"
wait_until ping -c 1 -W 1 "$PEER"
fact recovered_time "$(now)"
save_traces

tc qdisc replace dev eth0 root tbf rate 2mbit burst 20000 limit 200000
tcp_out 0 size=60000 &
sleep 10
check [ "$(backlog eth0)" -gt 0 ]
