# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: one planned link change, a device that was removed, and a bridge with no port.
# Then a cable is pulled. With form=spare it is that of eth1, which has no address and never
# carried traffic. With form=bond it is that of eth0, a bond's port beside another.
#: form=spare
#: tracing=0
#: extra=e1000
link_up
good_start
expect_clear
unplug_cable
plug_cable
modprobe -a bridge veth
ip -batch - <<-END
	link add gone0 type veth peer name gone1
	link del gone0
	link add docker0 type bridge
	address add 172.17.0.1/16 dev docker0
	link set docker0 up
END
if [ "$FORM" = spare ]; then
	third_nic_up
	wait_until grep -qx 1 /sys/class/net/eth1/carrier
	ask_host link nic2 down
	wait_until grep -qx 0 /sys/class/net/eth1/carrier
	hold
	check [ "$(counter eth1 tx_packets)" = 0 ]
	check pings 3 "$PEER"
else
	make_bond active-backup
	ip -batch - <<-END
		link add port1 type veth peer name switch1
		link set switch1 up
		link set port1 master bond0
	END
	wait_until grep -qx 1 /sys/class/net/eth0/carrier
	unplug_cable
	hold
fi
