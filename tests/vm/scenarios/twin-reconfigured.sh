# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: under traffic, an administrator changes the MTU, the ring size and the offloads,
# renegotiates the link and reloads the driver.
#: tracing=0
#: nic=e1000e
#: peer_nic=e1000
#? verdict=clear
#? note=eth0
routed_up
start_client
change() {
	"$@"
	sleep 1
	wait_until ping -c 1 -W 1 "$FAR"
	wait_until answers_come client
}
change ip link set eth0 mtu 1400
change ethtool -G eth0 rx 512 tx 512
change ethtool -K eth0 tso off gro off rx off
change ethtool -r eth0
rmmod e1000e
modprobe e1000e
configure eth0
wait_until none_retransmits
sleep 5
conclude answers_come client
