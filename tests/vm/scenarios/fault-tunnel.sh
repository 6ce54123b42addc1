# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client reaches its server through a tunnel to the gateway. kind=vxlan is a pod's overlay.
# form=checksum: the far end spoils the outer UDP checksum. form=dark: it goes silent.
#: kind=vxlan
#: form=checksum
#: tracing=0
#: packages=nftables wireguard-tools
#: programs=nft wg
#: modules=crc32c_generic nf_tables vxlan wireguard
#? verdict=fault|partial
#? why=comm=client
#? form=checksum: class=blocked-here
#? form=checksum: hop=tunnel
#? form=dark: class=peer-silent
#? kind=vxlan form=dark: shows=it goes through tun0 (vxlan) to 192.0.2.2:4789
#? kind=wireguard form=dark: shows=(wireguard) to 192.0.2.2:51820; the last handshake was
#? form=none: verdict=clear
#? dev=None|tun0|eth0
#? ongoing=1
routed_up
modprobe -a crc32c_generic nf_tables "$KIND"
if [ "$KIND" = vxlan ]; then
	ip link add tun0 type vxlan id 7 remote "$PEER" dstport 4789
	ip -n peer link add tun0 type vxlan id 7 remote "$HERE" dstport 4789 udpcsum
else
	add_wireguard 0.0.0.0/0
fi
add_pod 1
ip -batch - <<-END
	link set tun0 up
	address add 10.9.0.1/24 dev tun0
	route add $FAR via 10.9.0.2
END
ip -n peer -batch - <<-END
	link set tun0 up
	address add 10.9.0.2/24 dev tun0
	route replace 10.244.0.0/24 via 10.9.0.1
END
in_peer ethtool -K peer0 tx off >/dev/null
in_far requests serve port=80 name=far-server >/dev/null
in_namespace pod1 requests ask to="$FAR" port=80 name=client >/dev/null
wait_until answers_come client
before_fault client
in_peer nft "add table ip lab; add chain ip lab out { type filter hook output priority 0; }"
case $FORM in
none) conclude answers_come client ;;
checksum) in_peer nft "add rule ip lab out udp dport 4789 @th,48,16 set 0x1234" ;;
dark) in_peer nft "add rule ip lab out meta l4proto udp drop" ;;
esac
after_fault client
sleep 12
[ "$FORM" != checksum ] || check [ "$(snmp UdpInCsumErrors)" -gt 0 ]
forget_far_host
conclude unanswered
