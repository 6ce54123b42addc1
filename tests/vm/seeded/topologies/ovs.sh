# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The address is on an internal port of an Open vSwitch datapath.
#: packages=openvswitch-switch
#: programs=ovs-dpctl
#: modules=crc32c_generic openvswitch
ovs-dpctl add-dp ovs-system
ovs-dpctl add-if ovs-system br-ex,type=internal eth0
for port in 1 2; do
	for protocol in 'eth_type(0x800),ipv4()' 'eth_type(0x806),arp()' 'eth_type(0x86dd),ipv6()'; do
		ovs-dpctl add-flow ovs-system "in_port($port),eth(),$protocol" $((3 - port))
	done
done
ip link set br-ex address 52:54:00:00:00:01
use_uplink br-ex
# The module turns conntrack on in every namespace, and the other machines' entries are not the host's.
for machine in peer $OUTSIDE; do
	set_outside "$machine" 0 'netfilter/nf_conntrack_*_timeout*'
done
