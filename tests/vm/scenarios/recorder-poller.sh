# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A SCHED_FIFO task spins on CPU 1 with throttling off, as on a DPDK host: first before the
# recorder starts, and then after. A task that is blocked for 20 s panics the guest.
# Interrupts stay off that CPU, or PREEMPT_RT's thread for the rig's serial line would starve.
#: cmdline=irqaffinity=0
#: tracing=0
#: format=elf
#: interpreter=sh
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

start_poller() {
	taskset 2 traffic hog name=poller &
	poller=$!
	sleep 1
}

end_poller() {
	kill -9 "$poller"
	wait "$poller" || true
}

link_up
pin_irqs 03 0
# An interrupt's thread moves only when it next runs.
pings 2 "$PEER"
leave_cpu1
start_sinks
modprobe bonding
ip link add port0 type dummy
sysctl -qw kernel.hung_task_timeout_secs=20 kernel.hung_task_panic=1

start_poller
try throttled recorder start --size 1M
try throttled-stop recorder stop
end_poller

sysctl -qw kernel.sched_rt_runtime_us=-1
start_poller
try refused recorder start --size 1M
keep instances ls "$TRACEFS/instances"
end_poller

check recorder start --dev eth0,bond0 --size 1M
start_poller
kill -9 "$(watcher_pid)"
try revived recorder start
try stopping recorder stop
check recorder start
end_poller
# The bond gains a port just before the poller starts, so the filters ought to change.
kill -STOP "$(watcher_pid)"
ip link set port0 master bond0
start_poller
kill -CONT "$(watcher_pid)"
wait_until test -e /run/netdev-times-record/hindered
try hindered recorder status
try other-tracer timeout 10 cat "$TRACEFS/set_event" "$TRACEFS/current_tracer"
end_poller
until_status 0
keep filter cat "$INSTANCE/events/net/net_dev_xmit/filter"

start_poller
echo 0 >"$INSTANCE/tracing_on"
try frozen recorder status
try discarding recorder stop --discard
# That was no idle fear: this change does wait.
(echo 2048 >"$INSTANCE/buffer_size_kb") &
resizer=$!
sleep 4
fact resizer "$(cut -d' ' -f3 "/proc/$resizer/stat")"
end_poller
wait "$resizer"
try discarded recorder stop --discard
