# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Devices as `ip` prints them, and devices and trace instances whose names a shell would act on.
#: text=0
link_up
modprobe -a 8021q dummy
modprobe bonding max_bonds=0
add_container 1
ip link add bond0 type bond
ip link add link bond0 name bond0.7 type vlan id 7
for name in a b a,b eth10; do
	ip link add name "$name" type dummy
done
traffic udp-receive port=7001 from="$PEER" from_port=7002 >/dev/null
traffic udp-receive port=7002 from="$PEER" from_port=7001 >/dev/null

start_tracing
for name in 'x|touch ran' "it's>ran" '(x);touch ran'; do
	trace_in "$TRACEFS/instances/$name" net:net_dev_queue
done
# Nothing tells which namespace these send in, so the views suggest a command for each.
number=0
# shellcheck disable=SC2016 # the backquotes are part of the name
for name in 'x|id' 'x>ran' "it's(" 'x`id`'; do
	number=$((number + 1))
	for space in "" "-n peer"; do
		# shellcheck disable=SC2086 # an option and its value
		set -- ip $space
		"$@" link add name "$name" type dummy
		"$@" address add "10.5.$number.1/24" dev "$name"
		"$@" link set dev "$name" up
	done
	udp_out "$number" to="10.5.$number.2"
done
keep links ip -o link
keep links.box1 ip -n box1 -o link
fact netns.box1 "$(stat -Lc %i /run/netns/box1)"
