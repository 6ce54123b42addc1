# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The driver tells BQL of bytes that it never sends, so they never complete.
#: fault_module=1
link_up
patient_watchdog
good_start
expect_fault bql-leak eth0 0
inject leak-bql eth0 100000
stream_out
hold
queue_facts eth0
check [ "$(backlog eth0)" -gt 50 ]
check [ "$(txq eth0 byte_queue_limits/inflight)" = 100000 ]
