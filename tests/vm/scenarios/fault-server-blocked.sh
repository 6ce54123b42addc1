# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A server's own host stops its clients, and none of its sockets has anything in flight.
# form=policy: the input chain's accept rule is flushed. form=new-only: open connections still pass.
# form=queue: the reader of a queue without bypass is killed. form=xdp: a program drops everything.
# form=rp_filter: a better default route appears on a second NIC.
#: form=policy
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter nft_ct nft_queue nfnetlink_queue
#? verdict=fault
#? class=blocked-here
#? dev=None|eth0
#? reach=host|service
#? ongoing=1
#? why=port=80 netns=host
#? hop=netfilter
#? form=policy: shows=fw, chain in: policy drop
#? form=new-only: reach=service
#? form=queue: shows=no program reads that queue
#? form=xdp: hop=xdp
#? form=xdp: shows=lab_filter
#? form=rp_filter: hop=rp_filter
routed_up
modprobe -qa crc32c_generic nf_tables nft_counter nft_ct || true
case $FORM in
policy | new-only) nft "add table inet fw;
	add chain inet fw in { type filter hook input priority 0; policy drop; };
	add rule inet fw in tcp dport 80 accept" ;;
queue) reader=$(inspect_input) ;;
rp_filter)
	sysctl -qw net.ipv4.conf.all.rp_filter=1
	ip route replace default via "$PEER" metric 100
	ip route del default metric 0
	third_nic_up
	ip address add 203.0.113.1/24 dev eth1
	;;
esac
[ "$FORM" != new-only ] || nft insert rule inet fw in ct state established,related accept
start_server
in_far requests ask to="$HERE" port=80 keep=0 every=500 name=one-shot >/dev/null
before_fault client one-shot
case $FORM in
policy) nft flush chain inet fw in ;;
new-only) nft "flush chain inet fw in; add rule inet fw in ct state established,related accept" ;;
queue) kill -KILL "$reader" ;;
xdp) probe xdp dev=eth0 verdict=1 >/dev/null ;;
rp_filter) ip route add default via 203.0.113.254 metric 50 ;;
esac
after_fault one-shot
sleep 10
[ "$FORM" != rp_filter ] || check [ "$(snmp TcpExtIPReversePathFilter)" -gt 0 ]
[ "$FORM" != new-only ] || conclude only_victim_waits client
forget_far_host
conclude unanswered
