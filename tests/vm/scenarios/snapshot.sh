# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The snapshot holds 30 datagrams of 111 bytes, and the live buffer 10 of 222 sent later.
link_up
start_sinks
start_tracing
udp_out 30 size=111
sleep 0.1
echo 1 >"$TRACEFS/snapshot"
udp_out 10 size=222
sleep 0.1
fact snapshot.packets 30
fact snapshot.len 153
fact live.packets 10
fact live.len 264
