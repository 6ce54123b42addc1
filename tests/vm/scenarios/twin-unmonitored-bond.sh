# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client on a balance-rr bond with miimon=0, whose first port has lost its cable.
# The bond still calls that port up and active, but sends only on one that has carrier.
#: tracing=0
#: extra=e1000
#? verdict=clear
routed_up
third_nic_up
modprobe bonding max_bonds=0
ip -batch - <<-END
	link set eth0 down
	link set eth1 down
	link add bond0 up type bond mode balance-rr miimon 0
	link set eth1 master bond0
	link set eth0 master bond0
END
wait_until grep -qx 1 /sys/class/net/eth1/carrier
ask_host link nic2 down
wait_until grep -qx 0 /sys/class/net/eth1/carrier
configure bond0
start_client
sleep 8
keep bonding cat /proc/net/bonding/bond0
conclude answers_come client
