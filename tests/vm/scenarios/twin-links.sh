# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: one planned link change, a device that was removed, and a bridge with no port.
# Then eth0 is a spare port with no address and no cable (form=spare), or a bond's idle port.
#: form=spare
#: tracing=0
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
	ip address flush dev eth0
else
	make_bond active-backup
	ip -batch - <<-END
		link add port1 type veth peer name switch1
		link set switch1 up
		link set port1 master bond0
	END
	wait_until grep -qx 1 /sys/class/net/eth0/carrier
fi
unplug_cable
hold
