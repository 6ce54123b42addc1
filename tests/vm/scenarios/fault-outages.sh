# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Outages with unrelated causes, all at once, so that one guest shows what a kernel leaves of each.
# The peer's namespace is in the dump too, and loses two addresses. Each is a blocked-here of its own.
#? classes=neighbour-failed blocked-here blocked-here link-down app-not-reading limit-reached link-flapping unregister-stuck rtnl-stuck
#: tracing=0
#: peer_nic=e1000
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
link_up
good_start
modprobe -a veth bonding
for number in 1 2; do
	ip -batch - <<-END
		link add out$number type veth peer name in$number netns peer
		address add 10.5.$number.1/24 dev out$number
		link set out$number up
	END
	ip -n peer address add "10.5.$number.2/24" dev "in$number"
	ip -n peer link set "in$number" up
done
ip route add default via 10.5.1.99
stream_out to=198.51.100.7
in_peer service listen port=6000 >/dev/null
ip neighbour add 10.5.2.2 lladdr "$(ip -n peer -br link show in2 | awk '{ print $3 }')" dev out2
service connect to=10.5.2.2 port=6000 count=3 every=300 >/dev/null
ip -n peer address flush dev in2
ip -batch - <<-END
	link add bond7 type bond miimon 100 mode 802.3ad min_links 2
	link add port1 type veth peer name switch1
	link set switch1 up
	link set port1 master bond7
	address add 10.7.0.1/24 dev bond7
	link set bond7 up
END
kill -STOP "$(start_guest)"
use_ports 120
for _ in 1 2 3 4; do
	unplug_cable
	plug_cable
done
ip -n peer link set peer0 netns 1
ip link set peer0 up
ethtool -p peer0 &
sleep 1
basename "$(pci_in_slot 05)" >"$(pci_in_slot 05)/driver/unbind" &
wait_until logged "waiting for peer0 to become free"
hold_rtnl
hold
