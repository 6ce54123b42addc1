# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# form=unlisted: the NAPI is marked as scheduled but is on no list.
# form=spinning: every poll claims its whole budget and handles nothing.
# form=in-poll: a poll on CPU 1 never returns.
#: form=unlisted
#: fault_module=1
link_up
leave_cpu1
patient_watchdog
good_start
[ "$FORM" != in-poll ] || save_results
expect_fault napi-stuck eth0
case $FORM in
unlisted) inject claim-napi eth0 ;;
spinning) inject poll-without-progress eth0 ;;
in-poll) inject poll-for-ever eth0 ;;
esac
received=$(counter eth0 rx_packets)
stream_in
stream_out
hold
check [ "$(counter eth0 rx_packets)" = "$received" ]
# Reading the trace waits for every CPU.
[ "$FORM" != in-poll ] || panic_now
queue_facts eth0
