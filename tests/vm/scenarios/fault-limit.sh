# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Traffic runs into the sysctl that limit= names.
#: limit=tcp_mem
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
# The resets may have brought the orphans under their limit by the time of the dump.
#? limit=tcp_max_orphans: ongoing=0|1
link_up
good_start
expect_fault limit-reached None
fact shows "$LIMIT"
case $LIMIT in
nf_conntrack_max)
	track_flows 100 100
	service connect to="$PEER" port=6001 count=20 >/dev/null
	check logged "table full"
	;;
gc_thresh3)
	sysctl -qw net.ipv4.neigh.default.gc_thresh3=16
	meet_neighbours 40
	check logged "table overflow"
	;;
tcp_mem)
	hoard_tcp 100
	sysctl -qw net.ipv4.tcp_mem="300 400 500"
	fact task hoarder
	tcp_in 0 size=4000 &
	sleep 3
	;;
udp_mem)
	# Each CPU keeps up to 256 pages out of the sum that the limit is held against.
	hoard_udp 55
	check [ "$(awk '$1 == "UDP:" { print $5 }' /proc/net/sockstat)" -gt 100 ]
	sysctl -qw net.ipv4.udp_mem="50 75 100"
	fact task hoarder
	stream_in port=6100
	sleep 2
	;;
tcp_max_orphans)
	make_orphans 30
	sysctl -qw net.ipv4.tcp_max_orphans=10
	wait_until logged "too many orphaned sockets"
	;;
ip_local_port_range)
	use_ports 120
	fact task client
	;;
esac
