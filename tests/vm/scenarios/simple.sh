# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Only traffic that needs no care to pair: paced pings and small TCP writes, no offloads.
link_up
ethtool -K eth0 tso off gso off gro off
in_peer ethtool -K peer0 tso off gso off gro off
start_tracing
pings 20 "$PEER"
tcp_out 30 size=500 gap=10000
tcp_in 30 size=500 gap=10000
sleep 0.2
fact pings 20
fact tcp_writes_each_way 30
