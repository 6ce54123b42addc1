# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Names and addresses that `mask` must hide: in the state, the firewall, the log, the trace and the
# packets of a hung NIC. A connection also loses its ACKs for a while, and so retransmits.
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
ipv6_up
start_sinks
echo quokkahost.wallaby.example >/proc/sys/kernel/hostname
ip -batch - <<-END
	address add 172.29.183.41/24 dev eth0
	address add 2001:db8:77aa:5c3e::9d41/64 dev eth0 nodad
	neighbour add 172.29.183.77 lladdr 06:5e:c7:e7:a1:9b dev eth0
	route add 203.0.113.0/24 via 172.29.183.77
END
ip -n peer -batch - <<-END
	address add 172.29.183.42/24 dev peer0
	address add 2001:db8:77aa:5c3e::9d42/64 dev peer0 nodad
END
ip link add enx065ec7e7a19c address 06:5e:c7:e7:a1:9c type veth peer name other
ip link set other up
ip link set enx065ec7e7a19c up
ip address add 172.29.184.1/24 dev enx065ec7e7a19c
modprobe -qa crc32c_generic nf_tables nft_counter || true
nft "add table inet numbattable;
	add set inet numbattable bilbyset { type ipv4_addr; elements = { 203.0.113.99 }; };
	add chain inet numbattable dingochain { type filter hook output priority 0; };
	add rule inet numbattable dingochain ip daddr @bilbyset tcp dport 5432 counter drop;
	add rule inet numbattable dingochain @nh,128,64 0xcb00716200000000 drop;
	add rule inet numbattable dingochain ip daddr 203.0.113.98 counter drop"
echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_max
echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_min
check recorder start --size 4M --skb-offsets "$OFFSETS"
echo 1 >"$INSTANCE/events/sched/sched_process_exit/enable"
echo "a note about quokkahost" >"$INSTANCE/trace_marker"

in_peer traffic tcp-receive port=5001 name=platypusd >/dev/null
traffic tcp-send to=172.29.183.42 port=5001 count=20 gap=100000 size=100 name=echidnapay &
sleep 0.7
ip -n peer rule add pref 1 to 172.29.183.41 blackhole
sleep 1
ip -n peer rule del pref 1
wait $!
fact retransmitted "$(awk '/^Tcp: [0-9]/ { print $13 }' /proc/net/snmp)"
traffic tcp-send to=203.0.113.99 port=5432 count=1 name=kookaburra 2>/dev/null &
traffic udp-send to=172.29.184.2 port=9 count=2 name=cassowary
traffic udp-send to=2001:db8:77aa:5c3e::9d42 port=9 count=3 gap=20000 name=cassowary

# The kernel logs the addresses of a packet that fails rp_filter.
sysctl -qw net.ipv4.conf.all.log_martians=1 net.ipv4.conf.all.rp_filter=1
ip -n peer address add 198.18.77.5/32 dev peer0
in_peer ping -q -c 1 -W 1 -I 198.18.77.5 172.29.183.41 >/dev/null || true

expect_fault tx-not-completing eth0 0
stop_transmitter
traffic udp-send to=203.0.113.7 port=9 count=10 gap=20000 name=cassowary
traffic udp-send to=2001:db8:77aa:5c3e::9d42 port=9 count=10 gap=20000 name=cassowary
traffic udp-send to=172.29.183.42 port=9 count=0 gap=200000 name=cassowary &
hold
try freeze recorder freeze
