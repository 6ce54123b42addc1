# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: what the pieces of a seed share, and the course of a seed.
# shellcheck disable=SC2034,SC2153 # the pieces use these variables, and the rig sets others

HERE6=2001:db8:1::1 PEER6=2001:db8:1::2
# The device that has the host's address, and the one that has the gateway's.
UPLINK=eth0 PEER_LINK=peer0
# Where the workloads run: "host", or namespaces.
SITES=host
# The namespaces that stand for other machines.
OUTSIDE=far
PORT=8000

# at SITE COMMAND...
at() {
	if [ "$1" = host ]; then
		shift
		"$@"
	else
		in_namespace "$@"
	fi
}

# by_family IPV4 IPV6: the one for the seed's workloads.
by_family() {
	if [ "$FAMILY" = 4 ]; then echo "$1"; else echo "$2"; fi
}

# far_hosts: the seed's one or four remote hosts, as a list.
far_hosts() {
	seq 7 $((6 + PEERS)) | sed "s/^/$(by_family 198.51.100. 2001:db8:2::)/" | xargs | tr ' ' ,
}

# address_of SITE: where the remote hosts reach it.
address_of() {
	by_family "$HERE" "$HERE6"
}

# add_machine NAME: a namespace with IPv6, whose closed connections leave nothing behind.
add_machine() {
	ip netns add "$1"
	in_namespace "$1" sysctl -qw net.ipv6.conf.default.accept_dad=0 net.ipv4.tcp_max_tw_buckets=0
	OUTSIDE="$OUTSIDE $1"
}

# give_addresses SITE DEVICE IPV4 IPV6 [GATEWAY4 GATEWAY6]
give_addresses() {
	at "$1" /bin/ip -batch - <<-END
		link set lo up
		link set $2 up
		address add $3/24 dev $2
		address add $4/64 dev $2 nodad
		${5:+route replace default via $5}
		${6:+route replace ::/0 via $6}
	END
}

# use_uplink DEVICE: it gets the host's addresses and default routes.
use_uplink() {
	ip address flush dev "$UPLINK" scope global
	UPLINK=$1
	give_addresses host "$1" "$HERE" "$HERE6" "$PEER" "$PEER6"
}

use_peer_link() {
	ip -n peer address flush dev "$PEER_LINK" scope global
	PEER_LINK=$1
	give_addresses peer "$1" "$PEER" "$PEER6"
}

# add_vlan ID: on both NICs. The stand-ins insert no tag, so the kernel does.
add_vlan() {
	ethtool -K eth0 txvlan off >/dev/null 2>&1 || true
	in_peer ethtool -K peer0 txvlan off >/dev/null 2>&1 || true
	ip link add link eth0 name "eth0.$1" type vlan id "$1"
	ip -n peer link add link peer0 name "peer0.$1" type vlan id "$1"
}

forward() {
	sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
}

# chain NAME HOOK [POLICY]: a base chain of the host's table "inet fw".
chain() {
	nft "add table inet fw;
		add chain inet fw $1 { type filter hook $2 priority 0; policy ${3:-accept}; }"
}

# hook_for local|remote: where the host's firewall sees the packets from that end of the workloads.
hook_for() {
	case $SITES.$1 in
	host.local) echo output ;;
	host.remote) echo input ;;
	*) echo forward ;;
	esac
}

# nic_fault FAULT: on both of a stand-in's queues, or on one.
nic_fault() {
	order fault "$1" 1
	[ "$VARIANT" = 0 ] || order fault "$1" 0
}

# exchange client|server [OPTION]...: a workload of `users` at each site. SERVERS has the pids of
# the host's own servers.
exchange() {
	exchange_role=$1 exchange_port=$((PORT += 1))
	shift
	for site in $SITES; do
		if [ "$exchange_role" = client ]; then
			in_far users serve at="$(far_hosts)" port="$exchange_port" "$@" name=remote >/dev/null
			at "$site" users ask to="$(far_hosts)" port="$exchange_port" "$@" >/dev/null
		else
			SERVERS="$SERVERS $(at "$site" users serve at="$(by_family 0.0.0.0 ::)" \
				port="$exchange_port" "$@" name=server)"
			in_far users ask from="$(far_hosts)" to="$(address_of "$site")" \
				port="$exchange_port" "$@" >/dev/null
		fi
		exchange_port=$((exchange_port + 100))
	done
}

world_up() {
	# shellcheck disable=SC2086 # a list of modules
	modprobe -qa $MODULES || true
	if [ "$PEER_NIC" = ena ]; then
		# shellcheck disable=SC1091 # this path exists only in the guest
		. /rig/stand_in.sh
		modprobe -a "$NIC" "$PEER_NIC"
		wait_until has_netdev 03
	fi
	routed_up
	sysctl -qw net.ipv6.conf.all.disable_ipv6=0
	for machine in peer far; do
		in_namespace "$machine" sysctl -qw net.ipv6.conf.default.accept_dad=0 \
			net.ipv6.conf.all.disable_ipv6=0 net.ipv4.tcp_max_tw_buckets=0
	done
	in_peer sysctl -qw net.ipv6.conf.all.forwarding=1
	use_uplink eth0
	use_peer_link peer0
	# The remote hosts' addresses are on no device, where a customer's dump would not have them.
	in_far sysctl -qw net.ipv6.ip_nonlocal_bind=1
	ip -n far address flush dev far0 scope global
	give_addresses peer uplink 198.18.0.1 2001:db8:3::1
	give_addresses far far0 198.18.0.2 2001:db8:3::2 198.18.0.1 2001:db8:3::1
	ip -n far -batch - <<-END
		route add local 198.51.100.0/27 dev lo
		route add local 2001:db8:2::/64 dev lo
	END
	ip -n peer -batch - <<-END
		route add 198.51.100.0/27 via 198.18.0.2
		route add 2001:db8:2::/64 via 2001:db8:3::2
	END
}

# The workloads begin once each site reaches the remote hosts.
wait_for_network() {
	for site in $SITES; do
		wait_until at "$site" ping -c 1 -W 1 "$(by_family "$FAR" 2001:db8:2::7)"
	done
}

start_trace() {
	case $TRACE in
	events) start_tracing ;;
	recorder) dash /recorder start --size 2M >/dev/null ;;
	esac
}

# set_outside MACHINE VALUE PATTERN: each of its files in /proc/sys/net that matches.
set_outside() {
	in_namespace "$1" sh -c "for file in /proc/sys/net/$3; do echo $2 >\$file; done"
}

# A customer's dump holds no socket of another machine. So those go in the last moment before it.
# Their resets get no further than one hop. None of this needs the RTNL, which a fault may hold.
forget_outside() {
	for machine in $OUTSIDE; do
		set_outside "$machine" 1 "ipv4/ip_default_ttl /proc/sys/net/ipv6/conf/*/hop_limit"
	done
	for machine in $OUTSIDE; do
		# shellcheck disable=SC2046 # a list of pids
		kill -KILL $(ip netns pids "$machine") 2>/dev/null || true
		in_namespace "$machine" ss -HntaK >/dev/null
	done
}

# What the users saw before the fault, and in each half of it.
run_course() {
	fact outside "$(for machine in peer $OUTSIDE; do inode_of "$machine"; done | xargs | tr ' ' '|')"
	# Like many routers, the other machines keep their neighbours for an hour. So none fails there.
	for machine in peer $OUTSIDE; do
		set_outside "$machine" 3600 'ipv[46]/neigh/*/delay_first_probe_time'
	done
	save_results
	sleep 1
	users report >/dev/null
	sleep 4
	fact before "$(users report)"
	fact fault_time "$(now)"
	[ "$STRIKES" = 0 ] || strike
	sleep $((LASTS / 2))
	fact early "$(users report)"
	sleep $((LASTS / 2))
	fact late "$(users report)"
	forget_outside
	fact end "$(cut -d' ' -f1 /proc/uptime)"
	[ "$ENDING" != sysrq ] || echo c >/proc/sysrq-trigger
	end_guest true
}
