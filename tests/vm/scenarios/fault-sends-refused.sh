# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's sends fail on the host itself. form=route: its default route is deleted.
# form=firewall: an nftables output chain has the policy drop.
#: form=route
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables
#? verdict=fault
#? class=blocked-here
#? dev=None|eth0
#? reach=host
#? ongoing=1
#? why=198.51.100.7:80 netns=host
#? form=route: hop=route
#? form=firewall: hop=netfilter
routed_up
[ "$FORM" = route ] || modprobe -a crc32c_generic nf_tables
start_client
before_fault client
case $FORM in
route) ip route del default ;;
firewall) nft "add table inet lab; add chain inet lab out {
	type filter hook output priority 0; policy drop; }" ;;
esac
after_fault client
sleep 14
[ "$FORM" != route ] || check [ "$(snmp IpOutNoRoutes)" -gt 0 ]
conclude unanswered
