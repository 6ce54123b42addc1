# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Known packets in both directions, recorded with their headers. /send comes from flows.py.
#: tracing=0
#: interpreter=dash
#: offsets=
# shellcheck disable=SC1091 # these exist only in the guest
. /rig/recorder.sh
link_up
ipv6_up
ip neighbour replace fd00::2 lladdr 52:54:00:00:00:02 dev eth0 nud permanent
ip -n peer neighbour replace fd00::1 lladdr 52:54:00:00:00:01 dev peer0 nud permanent
modprobe 8021q
ip link add link eth0 name vlan7 type vlan id 7
ip -n peer link add link peer0 name peer7 type vlan id 7
ip address add 10.7.0.1/24 dev vlan7
ip -n peer address add 10.7.0.2/24 dev peer7
ip link set vlan7 up
ip -n peer link set peer7 up
wait_until ping -c 1 -W 1 10.7.0.2
start_sinks

if [ -n "$OFFSETS" ]; then
	check recorder start --dev eth0 --size 4M --skb-offsets "$OFFSETS"
else
	# The script from "netdev_times arm" brings its own command and options.
	mkdir /other
	printf '#!/bin/sh\necho 0.0.0-other\n' >/other/uname
	chmod +x /other/uname
	try other-release env PATH="/other:$PATH" dash /recorder
	keep instances ls "$TRACEFS/instances"
	check recorder --size 4M
	try status recorder status
	try stop recorder stop
	check recorder
fi
keep probes cat "$TRACEFS/dynamic_events"
. /send
sleep 0.3
try freeze recorder freeze
