# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# tx-hang for every machine: eth0 stops transmitting, and the dump comes before its watchdog.
link_up
good_start
expect_fault tx-not-completing eth0 0
stop_transmitter
if [ "$NIC" = e1000 ]; then stuck=96; else stuck=352; fi
udp_out "$stuck" gap=$((1000000 / stuck)) size=1400 name=sender
sleep 1.5
stop_tracing
fact stuck "$stuck"
queue_facts eth0
check [ "$(backlog eth0)" -gt 0 ]
save_results
panic_now
