# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#: tracing=0
#: compress=-c
#: timeout=1200
#: peer_nic=virtio
#: programs=nft nstat teamd teamdctl
#: modules=inet_diag tcp_diag udp_diag crc32c_generic nft_ct nft_queue nfnetlink_queue vxlan vhost_net team team_mode_activebackup
# A host with one of each kind of device, route and socket, and what ss, nstat and ip say of it.
# All that retransmits is in the namespaces "lossy" and "far", so the others' counters stand still.
hostname web-07
link_up
start_sinks
sysctl -qw net.ipv6.conf.eth0.router_solicitations=0
in_peer sysctl -qw net.ipv6.conf.peer0.router_solicitations=0
ipv6_up
modprobe bonding max_bonds=0
modprobe dummy numdummies=0
modprobe -a tun vhost_net team_mode_activebackup
for name in lossy far; do add_namespace "$name"; done
for name in a0 a1 l0 l1 t0 t1; do
	ip link add "$name" type veth peer name "$name" netns peer
done
ip -n peer -batch - <<-END
	link set lo up
	link add lacp type bond mode 802.3ad miimon 100
	link set l0 master lacp
	link set l1 master lacp
	link set lacp up
	link set a0 up
	link set a1 up
	link set t0 up
	link set t1 up
	link add link a1 name a1.42 type vlan id 42
	address add 10.42.0.2/24 dev a1.42
	link set a1.42 up
	address add 10.4.0.2/24 dev a1
	neighbour add 10.4.0.1 lladdr 52:54:00:00:04:01 dev a1
	neighbour add 10.42.0.1 lladdr 52:54:00:00:04:01 dev a1.42
END
ip -batch - <<-END
	link add bond0 address 52:54:00:00:04:01 type bond mode active-backup miimon 100
	link set a0 master bond0
	link set a1 master bond0
	link add br0 address 52:54:00:00:04:01 type bridge mcast_snooping 0
	link set bond0 master br0 up
	link add link br0 name br0.42 type vlan id 42
	link set br0 up
	link set br0.42 up
	address add 10.4.0.1/24 dev br0
	address add 10.4.0.9/24 dev br0
	address add 10.42.0.1/24 dev br0.42
	link add bond1 type bond mode 802.3ad miimon 100 min_links 2
	link set l0 master bond1
	link set l1 master bond1
	link set bond1 up
	link add spare mtu 9000 type dummy
	link add vx0 type vxlan id 7 dstport 4789
	link set vx0 up
	route add default metric 10 nexthop via $PEER dev eth0 nexthop via 10.4.0.2 dev br0
	route add default via 10.42.0.2 table 100
	route add 10.9.0.0/16 via 10.0.0.77
	route add ::/0 via fd00::2
	route add fd09::/64 via fd00::77
	nexthop add id 1 via 10.0.0.5 dev eth0
	nexthop add id 2 via 10.0.0.6 dev eth0
	nexthop add id 3 group 1/2
	route add default nhid 3 metric 50
END
teamd -d -t team0 -c '{"runner": {"name": "activebackup"}, "ports": {"t0": {}, "t1": {}}}'
ip link set team0 up
ip -n peer link set a0 down
wait_until grep -qx a1 /sys/class/net/bond0/bonding/active_slave
fact tap.pid "$(service tap dev=vnet0 vhost=1 name=qemu-kvm)"
ip -batch - <<-END
	link set vnet0 up
	address add 10.3.0.1/24 dev vnet0
	neighbour add 10.3.0.2 lladdr 52:54:00:00:03:02 dev vnet0
END
filter_output ct state new udp dport 19 queue num 3
inspector=$(service nfqueue queue=3 length=5 name=inspector)
kill -STOP "$inspector"
fact nfqueue.pid "$inspector"

# Traffic that ends, and sockets that stay.
udp_out 8 port=19 || true
for address in 10.4.0.2 10.42.0.2 127.0.0.1; do pings 3 "$address"; done
for address in 10.3.0.2 10.9.0.1 fd09::1 10.0.0.78; do udp_out 2 to="$address"; done
tcp_out 20 size=3000
tcp_out 5 to=fd00::2
udp_in 7 port=77
sysctl -qw net.ipv4.ip_local_port_range="40000 40099" net.ipv4.ip_local_reserved_ports=40090-40099
service listen port=40050 name=idle >/dev/null
in_peer service listen port=6004 >/dev/null
fact client.pid "$(service connect to="$PEER" port=6004 count=30 name=client)"
service udp-ports port=40000 count=4 name=resolver >/dev/null
hoard_tcp 6
kill -STOP "$(traffic udp-receive port=5353 rcvbuf=4096 name=stopped)"
udp_in 30 port=5353
kill -STOP "$(traffic tcp-receive port=5006 name=six)"
in_peer traffic tcp-send to=fd00::1 port=5006 count=3 name=six-sender &
in_peer traffic tcp-send to="$HERE" port=5006 count=2 name=mapped-sender &

# Trouble.
ip -n lossy link add eth0 type veth peer name eth0 netns far
ip -n lossy -batch - <<-END
	address add 10.5.0.1/24 dev eth0
	link set eth0 up
	route add default via 10.5.0.2
	neighbour add 10.5.0.3 lladdr 52:54:00:00:05:03 dev eth0
END
ip -n far -batch - <<-END
	address add 10.5.0.2/24 dev eth0
	address add 10.5.0.3/24 dev eth0
	link set eth0 up
	link set lo up
	address add 10.6.0.1/32 dev lo
END
ip netns exec far sysctl -qw net.ipv4.tcp_rmem="4096 4096 4096"
ip netns exec far service listen port=6003 reads=0 >/dev/null
ip netns exec far service listen port=6005 >/dev/null
ip netns exec lossy service connect to=10.5.0.2 port=6003 count=2 size=12000 leave=1
kill -STOP "$(ip netns exec lossy service listen port=80 backlog=2 name=httpd)"
fact unaccepted.since "$(now)"
ip netns exec far service connect to=10.5.0.1 port=80 count=4 >/dev/null
ip netns exec lossy service connect to=10.6.0.1 port=6005 count=3 every=200 name=replica >/dev/null
sleep 1
ip -n far address del 10.6.0.1/32 dev lo
fact silent.since "$(now)"
ip netns exec lossy service listen port=81 >/dev/null
ip -n far route add 10.5.0.1 dev eth0 src 10.5.0.3
ip netns exec far service connect to=10.5.0.1 port=81 >/dev/null
sleep 14

# The host's turn is last, and so nearest to the dump.
ip netns attach host $$
for name in peer far lossy host; do
	fact "$name.inode" "$(stat -Lc %i "/run/netns/$name")"
	keep "$name.addresses" ip -n "$name" -j address
	keep "$name.routes4" ip -n "$name" -j -4 route show table all
	keep "$name.routes6" ip -n "$name" -j -6 route show table all
	keep "$name.neighbours" ip -n "$name" -j neighbour show nud all
	keep "$name.links" ip -n "$name" -j -d -s -s link
	keep "$name.nstat" ip netns exec "$name" nstat -asz
	keep "$name.ss" ip netns exec "$name" ss -HOtuanpim
done
keep features ethtool -k eth0
keep team teamdctl team0 state dump
keep nfqueue cat /proc/net/netfilter/nfnetlink_queue
keep sockstat cat /proc/net/sockstat
keep sysctl sysctl net.netfilter.nf_conntrack_count net.netfilter.nf_conntrack_max \
	net.ipv4.tcp_mem net.ipv4.udp_mem net.ipv4.tcp_max_orphans \
	net.ipv4.neigh.default.gc_thresh3 net.ipv6.neigh.default.gc_thresh3
fact release "$(uname -r)"
fact date "$(date +%s)"
fact date.at "$(now)"
