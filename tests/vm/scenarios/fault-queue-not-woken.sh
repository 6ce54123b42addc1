# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The driver stops an empty queue and never wakes it.
#: fault_module=1
link_up
patient_watchdog
good_start
expect_fault queue-not-woken eth0 0
inject stop-queue eth0
stream_out
hold
queue_facts eth0
check [ "$(backlog eth0)" -gt 50 ]
check [ "$(txq eth0 byte_queue_limits/inflight)" = 0 ]
