# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: a host as it stands in the field, and proof of whether it is answered.
# It is 192.0.2.1 on eth0, and resolves its gateway 192.0.2.2, the namespace "peer", by ARP.
# Beyond that is 198.51.100.7, the namespace "far".

FAR=198.51.100.7

in_far() {
	in_namespace far "$@"
}

# in_namespace NAME COMMAND...
in_namespace() {
	namespace_file=/run/netns/$1
	shift
	nsenter -n"$namespace_file" "$@"
}

inode_of() {
	stat -c %i "/run/netns/$1"
}

routed_up() {
	HERE=192.0.2.1 PEER=192.0.2.2
	link_up
	modprobe -qa veth tcp_diag udp_diag
	add_namespace far
	in_peer sysctl -qw net.ipv4.ip_forward=1
	ip -n peer -batch - <<-END
		neighbour del $HERE dev peer0
		link set lo up
		link add uplink type veth peer name far0 netns far
		address add 198.51.100.1/24 dev uplink
		link set uplink up
	END
	ip -n far -batch - <<-END
		link set lo up
		address add $FAR/24 dev far0
		link set far0 up
		route add default via 198.51.100.1
	END
	ip neighbour del "$PEER" dev eth0
	ip route add default via "$PEER"
	wait_until ping -c 1 -W 1 "$FAR"
	fact outside "$(inode_of peer)|$(inode_of far)"
}

# configure DEVICE: it gets the host's address and default route.
configure() {
	ip -batch - <<-END
		address flush dev eth0
		link set $1 up
		address add $HERE/24 dev $1
		route add default via $PEER
	END
	ip -n peer neighbour flush dev peer0
	wait_until ping -c 1 -W 1 "$FAR"
}

# third_nic_up: eth1, which is wired to nothing. Needs "#: extra=e1000".
third_nic_up() {
	ip link set "$(nic_in_slot 06)" name eth1 up
}

# routed_up_with_backup: also eth1, which has a worse default route and never had a cable.
routed_up_with_backup() {
	ask_host link nic2 down
	routed_up
	third_nic_up
	ip address add 203.0.113.1/24 dev eth1
	ip route add default via 203.0.113.254 metric 200
	check grep -qx 0 /sys/class/net/eth1/carrier_up_count
}

# add_pod NUMBER: the namespace podNUMBER, 10.244.0.1NUMBER, behind the bridge cni0.
add_pod() {
	if [ ! -e /sys/class/net/cni0 ]; then
		modprobe bridge
		sysctl -qw net.ipv4.ip_forward=1
		ip -batch - <<-END
			link add cni0 address 52:54:00:00:02:01 up type bridge
			address add 10.244.0.1/24 dev cni0
		END
		ip -n peer route add 10.244.0.0/24 via "$HERE"
	fi
	add_namespace "pod$1"
	ip link add "veth$1" master cni0 up type veth peer name eth0 netns "pod$1"
	ip -n "pod$1" -batch - <<-END
		link set lo up
		address add 10.244.0.1$1/24 dev eth0
		link set eth0 up
		route add default via 10.244.0.1
	END
}

# make_cgroup LIMIT: a cgroup with so much memory.
make_cgroup() {
	CGROUP=/sys/fs/cgroup/resolver.service
	mount -t cgroup2 cgroup2 /sys/fs/cgroup
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$CGROUP"
	echo "$1" >"$CGROUP/memory.max"
}

in_cgroup() {
	sh -c "echo \$\$ >$CGROUP/cgroup.procs && exec $*"
}

# start_client [OPTION]...: four connections to the far host, and a new one each second.
start_client() {
	in_far requests serve port=80 name=far-server >/dev/null
	requests ask to="$FAR" port=80 name=client "$@" >/dev/null
	wait_until answers_come client
}

# start_server [OPTION]...: the same load, from the far host.
start_server() {
	requests serve port=80 name=server >/dev/null
	in_far requests ask to="$HERE" port=80 name=client "$@" >/dev/null
	wait_until answers_come client
}

# start_download [OPTION]...: 200 kB a second from the far host. Prints its pid.
start_download() {
	in_far requests offer port=8080 name=far-mirror >/dev/null
	requests download to="$FAR" port=8080 name=download "$@"
	wait_until answers_come download
}

# answered CLIENT: how many of its requests have been.
answered() {
	cat "/run/$1.answered"
}

# answers_come CLIENT...: each gets another within two seconds.
answers_come() {
	for answers_client; do
		answers_before=$(answered "$answers_client") answers_tries=40
		while [ "$(answered "$answers_client")" = "$answers_before" ]; do
			answers_tries=$((answers_tries - 1))
			[ "$answers_tries" -gt 0 ] || return 1
			sleep 0.05
		done
	done
}

# before_fault CLIENT...: some seconds of good service. Call it just before the fault starts.
before_fault() {
	sleep 3
	check answers_come "$@"
	fact fault_time "$(now)"
}

# after_fault CLIENT: once what was under way has arrived, it must get no more answers.
after_fault() {
	sleep 1
	VICTIM=$1 LAST_COUNT=$(answered "$1")
	fact answered "$LAST_COUNT"
	check [ "$LAST_COUNT" -gt 0 ]
}

unanswered() {
	[ "$(answered "$VICTIM")" = "$LAST_COUNT" ]
}

# only_victim_waits CLIENT...: these others are answered.
only_victim_waits() {
	answers_come "$@" && unanswered
}

none_retransmits() {
	! ss -Htni | grep -q backoff
}

gateway_failed() {
	ip neighbour show "$PEER" | grep -qE 'FAILED|INCOMPLETE'
}

# snmp COUNTER
snmp() {
	nstat -asz "$1" | awk 'NR == 2 { print $2 }'
}

# inspect_input [COMMAND]...: all input goes through an NFQUEUE of the default sizes. Prints the
# reader's pid. COMMAND enters a namespace.
inspect_input() {
	modprobe -qa crc32c_generic nft_queue nfnetlink_queue
	"$@" service nfqueue queue=0 name=inspector
	"$@" nft "add table ip lab; add chain ip lab in { type filter hook input priority 0; };
		add rule ip lab in queue num 0"
}

# The far host goes without a word, so that the dump lacks its sockets as a customer's does.
# Only for a host that hears nothing from it any more.
forget_far_host() {
	far_pids=$(ip netns pids far)
	echo "$far_pids" | xargs kill -STOP
	ip -n peer route add blackhole "$FAR"
	ip -n far link set far0 down
	in_far ss -tK >/dev/null
	echo "$far_pids" | xargs kill -KILL
	ip netns del far
	wait_until sh -c '! /bin/ip -n peer link show uplink'
}

# The host's own account of itself.
keep_state() {
	keep ss ss -tuanpiom
	keep nstat nstat -as
	keep ip ip -s -d -batch - <<-END
		address show
		route show table all
		neighbour show
	END
	keep tc tc -s qdisc show
	save_results
}

# conclude COMMAND...: the end of a scenario, up to which COMMAND must hold.
conclude() {
	keep_state
	check "$@"
	end_guest "$@"
}
