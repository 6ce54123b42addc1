# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a TCP reader is far slower than its sender, so its socket stays full, but it reads.
link_up
good_start
expect_clear
fact pid "$(traffic tcp-receive port=7000 rcvbuf=16384 size=2000 gap=100000 name=slow-app)"
in_peer traffic tcp-send to="$HERE" port=7000 count=0 size=1000 &
sleep 1
hold
keep sockets ss -tuanmi
