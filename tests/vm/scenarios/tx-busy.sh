# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The driver refuses every fifth packet once with NETDEV_TX_BUSY, and the qdisc requeues it.
#: fault_module=1
lab_up
lab_set busy_every 4
start_tracing
expect_clear
traffic udp-send to=10.9.0.2 port=9 count=40 gap=10000
sleep 0.3
fact packets 40
fact refused "$(cat /sys/module/netdev_faults/parameters/refused)"
queue_facts lab0
check [ "$(counter lab0 tx_packets)" = 40 ]
