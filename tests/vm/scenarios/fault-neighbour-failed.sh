# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The default gateway stops answering ARP while an application sends through it.
#: tracing=0
link_up
ip neighbour flush dev eth0 nud permanent
ip route add default via "$PEER"
good_start
expect_fault neighbour-failed eth0
fact shows "$PEER"
ip -n peer link set peer0 arp off
ip neighbour flush dev eth0
stream_out to=198.51.100.7
hold
sleep 2
keep neighbours ip -s neighbour
