# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: after some traffic, the link is idle for longer than the watchdog's period.
link_up
good_start
expect_clear
hold
hold
queue_facts eth0
