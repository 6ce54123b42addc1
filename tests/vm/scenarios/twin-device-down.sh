# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: eth0 is taken down in mid-traffic, leaving its queue stopped and its NAPI disabled.
link_up
good_start
expect_clear
stream_out
stream_in
sleep 0.5
ip link set eth0 down
hold
