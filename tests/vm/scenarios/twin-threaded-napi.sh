# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a thread polls eth0, so no softirq follows its interrupts.
link_up
echo 1 >/sys/class/net/eth0/threaded
good_start
expect_clear
stream_in
stream_out
hold
queue_facts eth0
