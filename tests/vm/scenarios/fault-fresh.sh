# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A transmit hang that is dumped before any kernel's watchdog can reset it.
link_up
good_start
expect_fault tx-not-completing eth0 0
e1000_write 03 tx-control 0
udp_out 40 gap=1000
sleep 2
panic_now
