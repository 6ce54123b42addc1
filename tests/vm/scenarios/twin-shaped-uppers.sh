# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: HTB on a bond, and tbf on a VLAN and on a veth, each busy for over a minute.
# These devices are LLTX, so nothing updates their trans_start.
#: tracing=0
#? verdict=clear
routed_up
make_bond active-backup
ip route add default via "$PEER"
add_pod 1
modprobe -a 8021q sch_htb sch_tbf
ip -batch - <<-END
	link add link bond0 name bond0.7 up type vlan id 7
	address add 10.7.0.1/24 dev bond0.7
END
ip -n peer -batch - <<-END
	link add link peer0 name peer0.7 up type vlan id 7
	address add 10.7.0.2/24 dev peer0.7
END
tc -batch - <<-END
	qdisc add dev bond0 root handle 1: htb default 1
	class add dev bond0 parent 1: classid 1:1 htb rate 1mbit
	qdisc add dev bond0.7 root tbf rate 200kbit burst 4000 latency 2s
	qdisc add dev veth1 root tbf rate 200kbit burst 4000 latency 2s
END
wait_until ping -c 1 -W 1 10.7.0.2
start_client
requests offer port=8080 gap=0 name=mirror >/dev/null
in_far requests download to="$HERE" port=8080 name=by-bond >/dev/null
in_peer requests download to=10.7.0.1 port=8080 name=by-vlan >/dev/null
in_namespace pod1 requests download to=10.244.0.1 port=8080 name=by-veth >/dev/null
sleep 62
for device in bond0 bond0.7 veth1; do
	check [ "$(backlog "$device")" -gt 0 ]
done
conclude answers_come by-bond by-vlan by-veth client
