# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# What happens to a running recorder: the load rises, its user logs out, its watcher is killed,
# and its devices are renamed, given a port and reloaded. Then the transmitter dies, and the frozen
# buffer must outlive stop and start.
#: tracing=0
#: peer_nic=virtio
#: format=elf
#: interpreter=sh
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

bring_up() {
	ip address replace "$HERE/24" dev "$1"
	ip link set "$1" up
	ip neighbour replace "$PEER" lladdr 52:54:00:00:00:02 dev "$1"
	wait_until ping -c 1 -W 1 "$PEER"
}

# sends NAME DEVICE SIZE: once status is content, five packets must reach the buffer.
sends() {
	until_status 0
	sleep 2
	udp_out 5 size="$3"
	sleep 0.2
	try "$1" recorder status
	fact "$1.sent" "$(traced "net_dev_xmit: dev=$2 .* len=$(($3 + 42))")"
	fact "$1.headers" "$(traced "tx_header: .* len=$(($3 + 42)) ")"
	keep "$1.irqs" cat "$INSTANCE/events/irq/irq_handler_entry/filter"
}

link_up
start_sinks
modprobe bonding
ip link add port0 type dummy

check recorder start --seconds 2min
idle_kb=$(cat "$INSTANCE/buffer_size_kb")
fact idle_kb "$idle_kb"
traffic udp-send to="$PEER" port=9 count=0 gap=0 &
wait_until grep -vqx "$idle_kb" "$INSTANCE/buffer_size_kb"
kill $!
sleep 2
fact loaded_kb "$(cat "$INSTANCE/buffer_size_kb")"
try grown recorder status
check recorder stop

mount -t cgroup2 cgroup2 /sys/fs/cgroup
session=/sys/fs/cgroup/user.slice/user-0.slice/session-1.scope
mkdir -p "$session"
sh -c "echo \$\$ >$session/cgroup.procs && sh /recorder start --dev eth0,bond0 --size 4M \
	--skb-offsets $OFFSETS"
echo 1 >"$session/cgroup.kill"
sends logged-out eth0 301

kill -9 "$(watcher_pid)"
try killed recorder status
try revive recorder start
fact kept "$(traced 'net_dev_xmit: .* len=343')"
sends revived eth0 302

ip link set eth0 down
ip link set eth0 name lan0
bring_up lan0
sends renamed lan0 303

ip link set port0 master bond0
ip link set bond0 up
ip address add 10.5.0.1/24 dev bond0
ip neighbour replace 10.5.0.2 lladdr 52:54:00:00:00:05 dev bond0
until_status 0
traffic udp-send to=10.5.0.2 port=9 count=5 gap=2000 size=304
fact port.sent "$(traced 'net_dev_xmit: dev=port0 .* len=346')"

rmmod e1000
try unloaded recorder status
modprobe e1000
bring_up eth0
sends reloaded eth0 305
fact irqs "$(irqs_in_slot 03)"

expect_fault tx-not-completing eth0 0
stop_transmitter
udp_out 8 size=306
wait_until logged "netdev-times-record: frozen"
fact timeouts "$(txq eth0 tx_timeout)"
keep frozen.trace cat "$INSTANCE/trace"
try stop recorder stop
try start recorder start
try other recorder start --size 2M
try stop-again recorder stop
try status recorder status
keep kept.trace cat "$INSTANCE/trace"
