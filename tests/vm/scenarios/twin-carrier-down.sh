# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: the cable is pulled while an application keeps sending.
link_up
good_start
expect_clear
stream_out
sleep 0.5
unplug_cable
hold
queue_facts eth0
