# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's fq is marked as running, and no CPU runs it. With fault=0, fq holds packets only to pace
# an upload.
#: fault=1
#: tracing=0
#: qdisc=fq
#: fault_module=1
#? fault=0: verdict=clear
#? fault=1: verdict=fault
#? class=qdisc-not-run
#? queue=0
#? reach=host|device
#? ongoing=1
routed_up
start_client
if [ "$FAULT" = 0 ]; then
	tc qdisc change dev eth0 root fq maxrate 200kbit
	in_far traffic udp-receive port=9 >/dev/null
	traffic udp-send to="$FAR" port=9 count=0 size=1400 sndbuf=50000 name=upload &
	sleep 8
	check [ "$(backlog eth0)" -gt 0 ]
	conclude answers_come client
fi
before_fault client
inject claim-qdisc eth0
after_fault client
sleep 12
check [ "$(backlog eth0)" -gt 0 ]
conclude unanswered
