# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A qdisc limits the NIC's rate, or delays its packets.
case $VARIANT in
0) tc qdisc replace dev eth0 root netem delay 30ms ;;
1) tc qdisc replace dev eth0 root tbf rate 10mbit burst 32k latency 100ms ;;
*)
	tc qdisc replace dev eth0 root handle 1: htb default 1
	tc class add dev eth0 parent 1: classid 1:1 htb rate 10mbit quantum 1514
	;;
esac
