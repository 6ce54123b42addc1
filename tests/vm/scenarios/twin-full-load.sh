# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: TCP flat out in both directions, until the panic. The device goes on after it.
#: peer_nic=e1000
#: tracing=0
#: run=1
link_up
start_tracing
expect_clear
tcp_out 0 size=65536 gap=0 &
tcp_in 0 size=65536 gap=0 &
sleep 3
panic_now
