# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The other NIC, in its own namespace and with the same driver, is called eth0 too. It times out
# under each way of starting with --panic, while the host's eth0 goes on sending. At last the
# host's eth0 times out, and the recorder panics.
#: tracing=0
#: interpreter=dash
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

peer_timeouts() {
	ip netns exec peer cat /sys/class/net/eth0/queues/tx-0/tx_timeout
}

# mask_until SLOT COMMAND...: a poll that is under way unmasks the interrupt, so do it again.
mask_until() {
	slot=$1
	shift
	for _ in $(seq 30); do
		e1000_write "$slot" interrupt-mask 0xffffffff
		sleep 1
		! "$@" || return 0
	done
	check "$@"
}

peer_timed_out() {
	[ "$(peer_timeouts)" != "$1" ]
}

# survive NAME [OPTION]...
survive() {
	name=$1
	shift
	check recorder start --size 4M --panic "$@"
	keep "$name.trigger" cat "$INSTANCE/events/net/net_dev_xmit_timeout/trigger"
	before=$(peer_timeouts)
	mask_until 05 peer_timed_out "$before"
	sleep 2
	wait_until ping -c 1 -W 1 "$PEER"
	udp_out 5 size=555
	try "$name" recorder status
	fact "$name.timeouts" "$(traced net_dev_xmit_timeout:)"
	fact "$name.sent" "$(traced 'net_dev_xmit: .* len=597')"
	fact "$name.resumed" "$(traced 'record: resumed')"
	check recorder stop
}

link_up
start_sinks
ip -n peer -batch - <<-END
	link set peer0 down
	link set peer0 name eth0
	link set eth0 up
	neighbour replace $HERE lladdr 52:54:00:00:00:01 dev eth0
END
wait_until ping -c 1 -W 1 "$PEER"
stream_out gap=200000
stream_in size=1400
survive named --dev eth0
survive all

# A namesake that the recorder fails to foresee, with each kind of trigger.
cp /recorder /whole
sed -i 's/^has_foreign_nic() {$/& return 1/' /recorder
survive traceoff --dev eth0
sed -i 's/^traceoff_is_local() {$/& return 1/' /recorder
survive disable_event
cp /whole /recorder

check recorder start --dev eth0 --size 4M --no-watch --panic
fact host_timeouts "$(txq eth0 tx_timeout)"
save_results
expect_fault tx-not-completing eth0 0
stream_out size=1400
mask_until 03 logged "0000:00:03.0 eth0: NETDEV WATCHDOG"
await_panic
