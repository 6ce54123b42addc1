# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a scan keeps a server's conntrack table full, and early_drop makes room for each new flow.
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
#? verdict=clear
routed_up
filter_output ct state new accept
start_server
in_far requests ask to="$HERE" port=80 keep=0 every=250 name=one-shot >/dev/null
in_far traffic udp-send to="$HERE" port=1024 ports=60000 size=10 count=0 gap=10000 burst=10 &
evicts() {
	awk 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "early_drop") column = i }
		NR > 1 && $column !~ /^0+$/ { found = 1 } END { exit !found }' /proc/net/stat/nf_conntrack
}
wait_until evicts
sleep 5
keep conntrack cat /proc/net/stat/nf_conntrack /proc/sys/net/netfilter/nf_conntrack_max
check [ "$(dmesg | grep -c 'table full')" = 0 ]
conclude answers_come client one-shot
