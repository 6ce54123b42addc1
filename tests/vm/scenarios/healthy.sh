# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Ping, UDP and TCP in both directions, over IPv4 and some IPv6.
# With wrap=1 the buffer is too small for them, and every CPU overwrites its oldest pages.
#: wrap=0
#: rounds=25
link_up
ipv6_up
start_sinks
[ "$WRAP" = 0 ] || export BUFFER_KB=32
start_tracing
expect_clear
mixed_traffic "$ROUNDS"
pings 5 fd00::2
udp_out 10 to=fd00::2
sleep 0.2
fact pings_each_way "$ROUNDS"
fact datagrams_each_way $((ROUNDS * 2))
fact tcp_bytes_each_way $((ROUNDS * 2 * 4000))
queue_facts eth0
