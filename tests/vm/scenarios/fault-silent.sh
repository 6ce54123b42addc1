# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A transmit hang that outlasts three watchdog periods without a timeout:
# e1000 stops the queue again every two seconds, which refreshes trans_start.
link_up
good_start
expect_fault tx-not-completing eth0 0
e1000_write 03 tx-control 0
stream_out gap=50000
sleep 16
queue_facts eth0
check [ "$(backlog eth0)" -gt 50 ]
check [ "$(txq eth0 tx_timeout)" = 0 ]
