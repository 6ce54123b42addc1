# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: tracing is switched off for a while under load, so packets in flight seem to take long.
#: fault_module=1
expect_clear
lab_up
tc qdisc replace dev lab0 root pfifo_fast
start_tracing
traffic udp-send to=10.9.0.2 port=9 count=0 size=1400 sndbuf=200000 &
for _ in 1 2; do
	sleep 1
	stop_tracing
	sleep 2
	echo 1 >"$TRACEFS/tracing_on"
done
sleep 1
