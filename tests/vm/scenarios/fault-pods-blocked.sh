# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Pods behind a bridge and NAT. form=forwarding: ip_forward is cleared under two pods' clients.
# form=stale-nat: a UDP server's pod and its DNAT rule are replaced, and one socket goes on sending.
# With fault=0 that client is restarted, and so gets a new entry.
#: form=forwarding
#: fault=1
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables nft_ct nft_nat nft_masq nft_chain_nat
#? verdict=fault
#? class=blocked-here
#? dev=None|cni0
#? ongoing=1
#? form=forwarding: hop=forwarding
#? form=forwarding: reach=service
#? form=forwarding: why=comm=client1
#? form=stale-nat: verdict=partial
#? form=stale-nat: why=10.96.0.10:53
#? form=stale-nat fault=1: hop=conntrack
#? fault=0: verdict=clear
routed_up
modprobe -a crc32c_generic nf_tables nft_ct nft_nat nft_masq nft_chain_nat
add_pod 1
add_pod 2
nft "add table ip nat; add chain ip nat out { type nat hook output priority -100; };
	add chain ip nat post { type nat hook postrouting priority 100; };
	add rule ip nat post ip saddr 10.244.0.0/24 oifname eth0 masquerade"
start_client
if [ "$FORM" = forwarding ]; then
	for pod in 1 2; do
		in_namespace "pod$pod" requests ask to="$FAR" port=80 name="client$pod" >/dev/null
	done
	before_fault client1 client2
	sysctl -qw net.ipv4.ip_forward=0
	after_fault client1
	sleep 12
	conclude only_victim_waits client
fi
serve_from() {
	server=$(in_namespace "pod$1" requests serve-udp port=53 name=dns)
	nft "flush chain ip nat out;
		add rule ip nat out ip daddr 10.96.0.10 udp dport 53 dnat to 10.244.0.1$1"
}
serve_from 1
resolver=$(requests ask-udp to=10.96.0.10 port=53 name=resolver)
before_fault resolver client
kill -KILL "$server"
ip link del veth1
ip netns del pod1
serve_from 2
if [ "$FAULT" = 0 ]; then
	kill -KILL "$resolver"
	requests ask-udp to=10.96.0.10 port=53 name=fresh-resolver >/dev/null
	sleep 10
	conclude answers_come fresh-resolver client
fi
after_fault resolver
wait_until sh -c '/bin/ip neighbour show 10.244.0.11 | grep -qE "FAILED|INCOMPLETE"'
sleep 4
conclude only_victim_waits client
