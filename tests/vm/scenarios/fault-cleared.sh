# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A transmit hang that the watchdog's reset has cured. Traffic flows again at the dump.
link_up
good_start
expect_fault irq-lost eth0 0
fact may_be_alternative 1
fact ongoing 0
e1000_write 03 interrupt-mask 0xffffffff
stream_out size=1400
wait_until logged "NETDEV WATCHDOG"
wait_until ping -c 1 -W 1 "$PEER"
fact recovered_time "$(now)"
sleep 3
queue_facts eth0
check [ "$(txq eth0 tx_timeout)" = 1 ]
