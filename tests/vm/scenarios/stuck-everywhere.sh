# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Behind a dead transmitter, a program for each kind of packet has some in the ring, and a program
# for each qdisc has some there. Others wait for a neighbour, for a tap's reader and in a socket.
# Each sender's fact is "PID COUNT SIZE PORT", and its payloads are marked and numbered.
#: nic=virtio
#: peer_nic=e1000
#: tracing=0
#: timeout=900
#: modules=sch_prio sch_sfq cls_u32 vxlan geneve
sysctl -qw net.ipv6.conf.default.router_solicitations=0
link_up
ipv6_up
PEER_MAC=52:54:00:00:00:02
modprobe tun
modprobe dummy numdummies=0
tap_reader=$(service tap dev=tap0 name=tap-reader)
socket_reader=$(traffic udp-receive port=7000 rcvbuf=8000 name=socket-reader)
kill -STOP "$tap_reader" "$socket_reader"
fact socket_reader "$socket_reader"
sysctl -qw net.ipv4.neigh.eth0.retrans_time_ms=900000
ip -batch - <<-END
	neighbour replace fd00::2 lladdr $PEER_MAC dev eth0
	link add vlan7 link eth0 type vlan id 7
	link add vxlan0 type vxlan id 42 remote $PEER dstport 4789
	link add geneve0 type geneve id 43 remote $PEER
	link add held0 type dummy
END
subnet=1
for device in vlan7 vxlan0 geneve0 tap0 held0; do
	ip -batch - <<-END
		address add 10.0.$subnet.1/24 dev $device
		link set $device up
		neighbour replace 10.0.$subnet.2 lladdr $PEER_MAC dev $device
	END
	subnet=$((subnet + 1))
done
tc -batch - <<-END
	qdisc replace dev eth0 root handle 1: prio bands 9 priomap 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
	qdisc add dev eth0 parent 1:2 handle 2: pfifo_fast
	qdisc add dev eth0 parent 1:3 handle 3: fq_codel
	qdisc add dev eth0 parent 1:4 handle 4: fq
	qdisc add dev eth0 parent 1:5 handle 5: sfq
	qdisc add dev eth0 parent 1:6 handle 6: netem delay 200s 50s
	qdisc add dev eth0 parent 1:7 handle 7: tbf rate 1mbit burst 10k limit 100k
	qdisc add dev eth0 parent 1:8 handle 8: htb default 1
	class add dev eth0 parent 8: classid 8:1 htb rate 1mbit
	qdisc add dev eth0 parent 1:9 handle 9: htb
	qdisc add dev held0 root handle a: netem delay 200s
END
for band in 2 3 4 5 6 7 8 9; do
	echo "filter add dev eth0 parent 1: protocol ip prio 1 u32 match ip protocol 17 0xff" \
		"match ip dport 200$band 0xffff flowid 1:$band"
done | tc -batch -

# send NAME COUNT SIZE PORT ADDRESS [OPTION]...
send() {
	send_fact=sender.$1 send_truth="$2 $3 $4"
	send_words="name=$1 count=$2 size=$3 port=$4 from_port=$(($4 + 10000)) to=$5"
	shift 5
	# shellcheck disable=SC2086 # several options
	fact "$send_fact" "$(traffic udp-send $send_words mark=PRIVATE stay=1 "$@") $send_truth"
}

in_peer traffic udp-send to="$HERE" port=7000 from_port=7001 count=40 gap=2000 mark=PRIVATE
in_peer traffic tcp-receive port=5001 name=peer-reader >/dev/null
traffic tcp-send to="$PEER" port=5001 count=0 gap=300000 name=tcp-writer &
fact tcp_writer $!
[ "$TRACING" = 0 ] || start_tracing
sleep 2

fact fault_time "$(now)"
e1000_write 05 rx-control 0
sleep 3
send ipv6 3 101 1001 fd00::2
send tagged 3 102 1002 10.0.1.2
send in-vxlan 3 103 1003 10.0.2.2
send in-geneve 3 104 1004 10.0.3.2
send for-tap 7 105 1005 10.0.4.2
send unresolved 5 106 1006 10.0.0.99
ping -q -c 1 -W 900 "$PEER" >/dev/null &
fact ping $!
sleep 0.5
send filler 300 100 1000 "$PEER"
send pfifo_fast 12 202 2002 "$PEER"
send fq_codel 13 203 2003 "$PEER"
fact fq_codel_time "$(now)"
send fq 14 204 2004 "$PEER"
send sfq 15 205 2005 "$PEER"
send netem 16 206 2006 "$PEER"
send tbf 17 207 2007 "$PEER"
send htb 18 208 2008 "$PEER"
send htb-direct 19 209 2009 "$PEER"
# This virtio has no offloads, so the packets with GSO and fragments wait on a device that has.
send segments 2 6000 2010 10.0.5.2 gso=1000
hold
keep qdiscs tc -s -j qdisc show dev eth0 invisible
keep sockets ss -uanm
