# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Seeded namespaces, tables and rulesets, and a real probe for each of some flows.
# tests/vm/test_why_oracle.py makes the folder /oracle.
#: tracing=0
#: format=elf
#: programs=nft iptables-legacy-restore ip6tables-legacy-restore iptables-nft-restore ip6tables-nft-restore
#: modules=crc32c_generic nf_tables nft_counter nft_ct nft_nat nft_masq nft_redir nft_chain_nat nft_limit nft_log nft_compat nft_reject_inet nft_fib_inet iptable_filter iptable_nat iptable_mangle iptable_raw ip6table_filter ip6table_nat ip6table_mangle ip6table_raw xt_tcpudp xt_multiport xt_conntrack xt_state xt_mark xt_connmark xt_comment xt_addrtype xt_iprange xt_limit xt_nat xt_MASQUERADE xt_REDIRECT xt_CT ipt_REJECT ip6t_REJECT
# shellcheck disable=SC2086 # a list of modules
modprobe -qa veth $MODULES || true
sh -e /oracle/setup
probe flows file=/oracle/flows >/results/probes
sh /oracle/questions >/results/answers 2>&1
for path in /run/netns/*; do
	fact "${path##*/}" "$(inode_of "${path##*/}")"
done
# The probes' entries in conntrack expire, so that each flow is a new one again.
sleep 3
