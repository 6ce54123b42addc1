# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Most packets are dropped, until the panic. form=qdisc: on their way out, by a queue of one
# packet under a slow shaper. form=backlog: on their way in, by a tiny RPS backlog.
#: form=qdisc
# Only the trace shows the drops, and it stops some time before the dump.
#? ongoing=1|None
link_up
good_start
if [ "$FORM" = qdisc ]; then
	tc qdisc replace dev eth0 root handle 1: tbf rate 100kbit burst 2000 limit 2000
	tc qdisc add dev eth0 parent 1:1 pfifo limit 1
	expect_fault drops eth0 0
	fact reason QDISC_DROP
	stream_out burst=10
	hold
	dropped=$(tc -s qdisc show dev eth0 root | sed -n 's/.*dropped \([0-9]*\).*/\1/p')
else
	# RPS to the polling CPU itself: the backlog cannot drain until the poll is over.
	echo 2 >/sys/class/net/eth0/queues/rx-0/rps_cpus
	sysctl -qw net.core.netdev_max_backlog=1
	expect_fault limit-reached eth0
	fact shows netdev_max_backlog
	fact reason CPU_BACKLOG
	stream_in size=4000 gso=100 gap=80000
	hold
	dropped=$((0x$(awk 'NR == 2 { print $2 }' /proc/net/softnet_stat)))
fi
fact dropped "$dropped"
queue_facts eth0
check [ "$dropped" -gt 500 ]
