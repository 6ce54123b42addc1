# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: under traffic, an administrator changes the MTU and the ring size, reloads the driver,
# changes the offloads and renegotiates the link.
#: tracing=0
#: nic=e1000e
#: peer_nic=e1000
#? verdict=clear
#? note=eth0
routed_up
start_client
recovers() {
	sleep 1
	wait_until ping -c 1 -W 1 "$FAR"
	wait_until answers_come client
}
# while_down COMMAND...: as ifdown and ifup go about it.
while_down() {
	ip link set eth0 down
	"$@"
	configure eth0
	recovers
}
reload() {
	rmmod e1000e
	modprobe e1000e
}
while_down ip link set eth0 mtu 1400
while_down ethtool -G eth0 rx 512 tx 512
while_down reload
ethtool -K eth0 tso off gro off rx off
recovers
ethtool -r eth0
recovers
wait_until none_retransmits
sleep 5
check [ "$(dmesg | grep -c 'eth0: NIC Link is Down')" -ge 3 ]
conclude answers_come client
