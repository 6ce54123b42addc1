# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 has an MTU of 9000, and its peer drops frames of over 1500 bytes. Three transfers stall.
#: tracing=0
link_up
good_start
ip link set eth0 mtu 9000
ip -n peer route replace 10.0.0.0/24 dev peer0 advmss 8960
wait_until ping -c 1 -W 1 "$PEER"
in_peer service listen port=6000 >/dev/null
expect_fault peer-silent eth0
fact shows MTU
service connect to="$PEER" port=6000 count=3 size=60000 name=backup >/dev/null
sleep 10
keep sockets ss -tanpi
