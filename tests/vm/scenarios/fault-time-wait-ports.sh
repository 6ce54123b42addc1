# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client with tcp_tw_reuse and 100 local ports opens a connection for each request. Its peer sends
# no timestamps, so no TIME-WAIT socket can be reused. With fault=0 the peer sends them.
#: fault=1
#: tracing=0
#? fault=0: verdict=clear
#? fault=1: verdict=fault
#? class=limit-reached
#? dev=None|eth0
#? ongoing=1
#? shows=ip_local_port_range
routed_up
sysctl -qw net.ipv4.tcp_tw_reuse=1 net.ipv4.ip_local_port_range="40000 40099"
[ "$FAULT" = 0 ] || in_far sysctl -qw net.ipv4.tcp_timestamps=0
fact fault_time "$(now)"
start_client keep=0 every=40
if [ "$FAULT" = 0 ]; then
	sleep 12
	check [ "$(answered client)" -gt 100 ]
	check [ ! -e /run/client.EADDRNOTAVAIL ]
	conclude answers_come client
fi
wait_until [ -e /run/client.EADDRNOTAVAIL ]
after_fault client
sleep 9
check [ "$(ss -Htn state time-wait | wc -l)" = 100 ]
conclude unanswered
