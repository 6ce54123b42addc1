# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Two pods behind a bridge and NAT. Each has a hundred of the host's ports.
#: programs=nft
#: modules=crc32c_generic nf_tables nft_ct nft_nat nft_masq nft_chain_nat
forward
ip link add cni0 address 52:54:00:00:02:01 type bridge
give_addresses host cni0 10.244.0.1 fd00:244::1
export SITES="pod1 pod2"
nft "add table inet nat; add chain inet nat pre { type nat hook prerouting priority -100; };
	add chain inet nat post { type nat hook postrouting priority 100; };
	add rule inet nat post iifname cni0 oifname $UPLINK masquerade"
for number in 1 2; do
	ip netns add "pod$number"
	ip link add "veth$number" master cni0 up type veth peer name eth0 netns "pod$number"
	give_addresses "pod$number" eth0 "10.244.0.1$number" "fd00:244::1$number" 10.244.0.1 fd00:244::1
	ports="meta l4proto { tcp, udp } th dport 8$((number - 1))00-8$((number - 1))99"
	nft "add rule inet nat pre ip daddr $HERE $ports dnat ip to 10.244.0.1$number;
		add rule inet nat pre ip6 daddr $HERE6 $ports dnat ip6 to fd00:244::1$number"
done
