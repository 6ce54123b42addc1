# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: the link is the bottleneck. form=slow-link keeps the lab device's queue stopped
# nearly all the time, behind a standing backlog. form=tcp sends flat out through e1000.
#: form=slow-link
#: fault_module=1
expect_clear
if [ "$FORM" = slow-link ]; then
	lab_up
	tc qdisc replace dev lab0 root pfifo_fast
	start_tracing
	# The socket's buffer holds the sender back before the qdisc has to drop.
	traffic udp-send to=10.9.0.2 port=9 count=0 size=1400 sndbuf=200000 &
	hold
	queue_facts lab0
	check [ "$(backlog lab0)" -gt 20 ]
else
	link_up
	good_start
	tcp_out 0 size=65536 gap=0 &
	hold
	queue_facts eth0
	export STOP=0
fi
