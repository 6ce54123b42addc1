# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's own host stops its traffic.
# form=kill-switch: a rule sends all but on-link traffic to a table whose default is a blackhole.
# form=rule: a rule prohibits the server. form=lifetime: the only address expires.
# form=ipsec: a policy has no state. form=tc: an ingress filter drops everything.
# form=bridge: the host is on a bridge whose uplink is blocking. form=netem: the qdisc loses all.
# form=one-server: the firewall drops one server's port, while a download goes on.
#: form=kill-switch
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter xfrm_user sch_ingress cls_matchall act_gact
#? verdict=fault
#? class=blocked-here
#? dev=None|eth0
#? reach=host
#? ongoing=1
#? why=198.51.100.7:80 netns=host
#? form=kill-switch: hop=route
#? form=kill-switch: shows=blackhole default table 100
#? form=rule: hop=rule
#? form=rule: shows=to 198.51.100.0/24 prohibit
#? form=lifetime: hop=address
#? form=ipsec: hop=xfrm
#? form=tc: hop=tc
#? form=bridge: hop=bridge
#? form=bridge: shows=eth0 is in state blocking on br0
#? form=netem: hop=qdisc
#? form=one-server: verdict=partial
#? form=one-server: reach=peer
#? form=one-server: hop=netfilter
#? form=one-server: shows=inet fw, chain out, rule 2: ip daddr 198.51.100.7 tcp dport 80 drop
routed_up
modprobe -qa crc32c_generic nf_tables nft_counter xfrm_user sch_ingress cls_matchall act_gact bridge || true
if [ "$FORM" = bridge ]; then
	ip link add br0 address 52:54:00:00:00:01 type bridge
	ip link set eth0 master br0
	configure br0
fi
start_client
[ "$FORM" != one-server ] || start_download >/dev/null
before_fault client
case $FORM in
kill-switch)
	ip -batch - <<-END
		route add blackhole default table 100
		rule add pref 100 lookup main suppress_prefixlength 0
		rule add pref 101 lookup 100
	END
	;;
rule) ip rule add pref 100 to 198.51.100.0/24 prohibit ;;
lifetime)
	ip address change "$HERE/24" dev eth0 valid_lft 1 preferred_lft 1
	wait_until sh -c '! /bin/ip address show dev eth0 | grep -q inet'
	;;
ipsec) ip xfrm policy add dst "$FAR" dir out tmpl src "$HERE" dst "$PEER" proto esp mode tunnel ;;
tc)
	tc qdisc add dev eth0 clsact
	tc filter add dev eth0 ingress matchall action drop
	;;
bridge)
	# Only a bridge whose STP is left to a program keeps a port blocking.
	printf '#!/bin/sh\n' >/sbin/bridge-stp
	chmod +x /sbin/bridge-stp
	ip link set br0 type bridge stp_state 1
	ip link set eth0 type bridge_slave state 4
	;;
netem) tc qdisc add dev eth0 root netem loss 100% ;;
one-server) nft "add table inet fw; add chain inet fw out { type filter hook output priority 0; };
	add rule inet fw out oifname lo accept;
	add rule inet fw out ip daddr $FAR tcp dport 80 counter drop" ;;
esac
after_fault client
case $FORM in
tc | bridge) wait_until gateway_failed ;;
esac
sleep 12
[ "$FORM" != one-server ] || conclude only_victim_waits download
conclude unanswered
