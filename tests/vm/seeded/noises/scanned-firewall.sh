# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A firewall lets in only what the host serves, and a stranger tries a closed port all the time.
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter nft_ct
chain guard input drop
nft "add rule inet fw guard ct state established,related accept;
	add rule inet fw guard iifname lo accept;
	add rule inet fw guard meta l4proto { icmp, icmpv6 } accept;
	add rule inet fw guard meta l4proto { tcp, udp } th dport { 22, 4789, 51820, 8000-8199 } accept;
	add rule inet fw guard counter"
users serve at=0.0.0.0 port=631 name=cupsd >/dev/null
in_far users ask from=198.51.100.19,198.51.100.20 to="$HERE" port=$((VARIANT ? 23 : 631)) count=2 \
	patience=100 timed=0 name=scanner >/dev/null
