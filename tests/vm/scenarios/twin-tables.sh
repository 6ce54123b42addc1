# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: each shared table is at about 80%, and a tap, an NFQUEUE and a listener are served.
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
link_up
good_start
expect_clear
# protocol_pages PROTOCOL: a limit of which it uses four fifths.
protocol_pages() {
	awk -v name="$1:" '$1 == name { print int($NF * 5 / 4) }' /proc/net/sockstat
}
track_flows 1000 40
hoard_tcp 20
hoard_udp 10
make_orphans 8
meet_neighbours 16
start_guest >/dev/null
start_inspector >/dev/null
use_ports 80
tcp=$(protocol_pages TCP) udp=$(protocol_pages UDP)
flows=$(sysctl -n net.netfilter.nf_conntrack_count)
sysctl -qw net.ipv4.tcp_mem="$tcp $tcp $tcp" net.ipv4.udp_mem="$udp $udp $udp" \
	net.ipv4.tcp_max_orphans=10 net.ipv4.neigh.default.gc_thresh3=22 \
	net.netfilter.nf_conntrack_max=$((flows * 5 / 4))
sleep 2
keep sockstat cat /proc/net/sockstat
