# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: the qdisc holds packets on purpose, and sends none for the last few seconds.
#: shaper=tbf
link_up
good_start
expect_clear
case $SHAPER in
tbf) tc qdisc replace dev eth0 root tbf rate 400bit burst 1600 limit 1000000 ;;
netem) tc qdisc replace dev eth0 root netem delay 30s ;;
esac
udp_out 50 size=1400
hold
queue_facts eth0
check [ "$(backlog eth0)" -ge 48 ]
