# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The driver restarts a stopped queue without waking it, and no later packet runs the qdisc.
#: fault_module=1
#: qdisc=pfifo_fast
link_up
good_start
expect_fault qdisc-not-run eth0 0
inject stop-queue eth0
udp_out 30
inject start-queue eth0
hold
queue_facts eth0
check [ "$(backlog eth0)" = 30 ]
