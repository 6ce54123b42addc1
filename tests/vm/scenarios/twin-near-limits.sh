# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: all input goes through an NFQUEUE that is read, fq paces an upload, sockets take half of a
# cgroup's memory, a pod with conntrack has gone, and a client reuses 100 ports in TIME-WAIT.
#: tracing=0
#: qdisc=fq
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
#? verdict=clear
routed_up
inspect_input >/dev/null
modprobe nft_ct

add_pod 1
in_namespace pod1 nft "add table ip lab; add chain ip lab out { type filter hook output priority 0; };
	add rule ip lab out ct state new accept"
wait_until in_namespace pod1 ping -c 1 -W 1 "$FAR"
ip netns del pod1
wait_until [ ! -e /sys/class/net/veth1 ]

make_cgroup 4M
in_cgroup requests serve-udp port=53 name=resolver >/dev/null
in_cgroup service udp-ports port=6100 count=100 name=hoarder >/dev/null
in_far traffic udp-send to="$HERE" port=6100 ports=100 size=1400 count=700 gap=5000
in_far requests ask-udp to="$HERE" port=53 name=far-resolver >/dev/null

tc qdisc change dev eth0 root fq maxrate 200kbit
in_far traffic udp-receive port=9 >/dev/null
traffic udp-send to="$FAR" port=9 count=0 size=1400 sndbuf=50000 name=upload &

sysctl -qw net.ipv4.tcp_tw_reuse=1 net.ipv4.ip_local_port_range="40000 40099"
start_client keep=0 every=40
port_reused() {
	[ "$(answered client)" -gt 200 ]
}
wait_until port_reused
check [ ! -e /run/client.EADDRNOTAVAIL ]
check [ "$(backlog eth0)" -gt 0 ]
check [ "$(snmp UdpMemErrors)" = 0 ]
keep memory.stat cat "$CGROUP/memory.stat"
conclude answers_come client far-resolver
