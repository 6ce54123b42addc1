# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Starts, failed starts and stops beside somebody else's tracing, with no kdump kernel loaded.
#: tracing=0
#: format=elf
#: interpreter=dash
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

# All that the recorder could leave behind or disturb.
machine_state() (
	ls /run
	grep tracefs /proc/mounts || return 0
	cd "$TRACEFS" || exit
	ls instances
	cat dynamic_events set_event tracing_on trace_options instances/other/set_event
	# An unused top buffer reads "7 (expanded: 1408)".
	cut -d' ' -f1 buffer_size_kb
	# The watcher's last run of tc and ethtool ends by itself.
	sleep 1
	grep -la '/recorde[r]' /proc/[0-9]*/cmdline 2>/dev/null || true
)

filters() {
	grep -r '' "$INSTANCE"/events/irq/*/filter "$INSTANCE"/events/napi/*/filter \
		"$INSTANCE"/events/net/*/filter "$INSTANCE"/events/skb/*/filter | grep -v ':none$'
}

piped() {
	# shellcheck disable=SC2002 # it must be a pipe
	cat /recorder | "/bin/$INTERPRETER" -s -- "$@"
}

link_up
start_sinks
modprobe 8021q
ip link add link eth0 name vlan7 type vlan id 7
fact top_kb "$(cat "$TRACEFS/buffer_size_kb")"
umount "$TRACEFS"
keep state.unmounted machine_state
try mounting recorder start --size 1M
check recorder stop
keep state.unmounted-again machine_state

mount -t tracefs tracefs "$TRACEFS"
fact top_kb_after "$(cat "$TRACEFS/buffer_size_kb")"
mkdir "$TRACEFS/instances/other"
echo "p:theirs/probe dev_open" >>"$TRACEFS/dynamic_events"
echo theirs:probe >"$TRACEFS/instances/other/set_event"
echo nooverwrite >"$TRACEFS/trace_options"
keep state.before machine_state
try idle recorder status
try no-kdump recorder start --panic
try too-big recorder start --size 400M
traffic udp-send to="$PEER" port=9 count=0 gap=2000 &
try too-long recorder start --seconds 10h --watch --skb-offsets "$OFFSETS"
keep state.failed machine_state

try sized recorder start --dev eth0 --seconds 4
keep sized.kb cat "$INSTANCE/buffer_total_size_kb"
kill $!
check recorder stop

try first piped start --dev vlan7 --size 256K --watch --skb-offsets "$OFFSETS"
keep filters filters
keep events cat "$INSTANCE/set_event"
keep marker grep 'started' "$INSTANCE/trace"
try second recorder start --dev vlan7 --size 256K --watch --skb-offsets "$OFFSETS"
try different recorder start --size 2M
keep marker-after grep 'started' "$INSTANCE/trace"
udp_out 3000 gap=1000
try running recorder status
try freeze recorder freeze
keep held cat "$INSTANCE/trace"
try busy recorder stop --discard 3<"$INSTANCE/trace_pipe"
try stop recorder stop --discard
try stop-again recorder stop
keep state.after machine_state
