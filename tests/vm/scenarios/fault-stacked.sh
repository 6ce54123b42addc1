# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# br0 over bond0 over eth0, whose transmitter is switched off. With fault=0 it is not.
#: fault=1
link_up
modprobe bonding max_bonds=0
modprobe bridge
ip -batch - <<-END
	address flush dev eth0
	link set eth0 down
	link add bond0 type bond mode active-backup
	link set eth0 master bond0
	link add br0 type bridge forward_delay 0
	link set bond0 master br0
	link set bond0 up
	link set br0 up
	address add $HERE/24 dev br0
END
in_peer /bin/ip neighbour flush dev peer0 nud permanent
wait_until ping -c 1 -W 1 "$PEER"
good_start
if [ "$FAULT" = 1 ]; then
	expect_fault tx-not-completing eth0 0
	e1000_write 03 tx-control 0
else
	expect_clear
fi
stream_out
hold
