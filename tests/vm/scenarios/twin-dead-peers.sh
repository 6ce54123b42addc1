# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a busy server. Three of its peers are dead, and one address on its link was never there.
#: tracing=0
link_up
ip route add default via "$PEER"
ip -n peer link set lo up
good_start
expect_clear
in_peer service listen port=6000 >/dev/null
service connect to="$PEER" port=6000 count=20 every=300 >/dev/null
for host in 1 2 3; do
	ip -n peer address add "198.51.100.$host/32" dev lo
	service connect to="198.51.100.$host" port=6000 every=300 >/dev/null
done
ip -n peer address flush dev lo to 198.51.100.0/24
stream_out to=10.0.0.77
sleep 8
keep sockets ss -tanpi
