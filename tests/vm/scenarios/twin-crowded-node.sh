# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a node with 100 pods, a firewall that drops by default, and 5,000 rules of NAT for its
# services, while the far host scans its ports.
#: tracing=0
#: memory=1024
#: programs=nft
#: modules=crc32c_generic nf_tables nft_ct nft_nat nft_masq nft_chain_nat
#? verdict=clear
#? why=comm=pod-client
routed_up
modprobe -a crc32c_generic nf_tables nft_ct nft_nat nft_masq nft_chain_nat
add_pod 1
for pod in $(seq 2 100); do
	echo "netns add pod$pod"
	echo "link add veth$pod master cni0 up type veth peer name eth0 netns pod$pod"
done | ip -batch -
for pod in $(seq 2 100); do
	ip -n "pod$pod" -batch - <<-END
		address add 10.244.0.$((pod + 20))/24 dev eth0
		link set eth0 up
		route add default via 10.244.0.1
	END
done
nft -f - <<-END
	table ip node {
		chain services {
			$(seq 0 4998 | awk '{ printf "ip daddr 10.96.%d.%d tcp dport 80 dnat to 10.244.0.%d\n",
				$1 / 250, $1 % 250 + 1, $1 % 99 + 22 }')
			ip daddr $HERE tcp dport 30080 dnat to 10.244.0.22:80
		}
		chain pre { type nat hook prerouting priority -100; jump services; }
		chain out { type nat hook output priority -100; jump services; }
		chain post {
			type nat hook postrouting priority 100;
			ip saddr 10.244.0.0/24 oifname eth0 masquerade
		}
		chain in {
			type filter hook input priority 0; policy drop;
			ct state established,related accept
			iifname lo accept
			tcp dport 80 accept
		}
		chain through {
			type filter hook forward priority 0; policy drop;
			ct state established,related accept
			ct status dnat accept
			iifname cni0 accept
		}
	}
END
for pod in $(seq 2 10); do
	in_namespace "pod$pod" requests serve port=80 name=pod-server >/dev/null
done
start_server
requests serve port=10250 name=unexposed >/dev/null
in_far requests serve port=80 name=far-server >/dev/null
in_namespace pod1 requests ask to="$FAR" port=80 name=pod-client >/dev/null
requests ask to=10.96.0.2 port=80 name=host-client >/dev/null
in_far requests ask to="$HERE" port=30080 name=far-client >/dev/null
in_far traffic udp-send to="$HERE" port=1 ports=2000 count=0 gap=20000 name=scanner &
in_far sh -c "for port in 23 445 3389 10250; do nc -w 1 $HERE \$port || true; done" 2>/dev/null
sleep 6
conclude answers_come client pod-client host-client far-client
