# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's address is on the internal port of an Open vSwitch datapath. Its uplink eth0 loses its
# link, and in time the gateway's entry fails. With fault=0 the link stays.
#: fault=1
#: tracing=0
#: packages=openvswitch-switch
#: programs=ovs-dpctl
#: modules=crc32c_generic openvswitch
#? fault=0: verdict=clear
#? fault=1: verdict=fault
#? class=link-down
#? reach=host|device
#? ongoing=1
routed_up
modprobe -a crc32c_generic openvswitch
# As under ovs-vswitchd, eth0's master is the datapath's own port, and br-ex is only another port.
ovs-dpctl add-dp ovs-system
ovs-dpctl add-if ovs-system br-ex,type=internal
ovs-dpctl add-if ovs-system eth0
for port in 1 2; do
	for protocol in 'eth_type(0x800),ipv4()' 'eth_type(0x806),arp()'; do
		ovs-dpctl add-flow ovs-system "in_port($port),eth(),$protocol" $((3 - port))
	done
done
configure br-ex
start_client
before_fault client
[ "$FAULT" = 1 ] || conclude answers_come client
unplug_cable
after_fault client
wait_until gateway_failed
sleep 4
conclude unanswered
