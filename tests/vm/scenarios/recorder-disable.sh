# shellcheck shell=sh
# The way of freezing for kernels whose traceoff is not local, on a kernel where it is. The
# watcher is stopped during the timeout, so the events alone must keep the hang, and --panic
# must not act on the old count.
#: tracing=0
#: offsets=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
sed -i 's/^traceoff_is_local() {$/& return 1/' /recorder
link_up
start_sinks
try start recorder start --dev eth0 --size 1M --no-watch --panic --skb-offsets "$OFFSETS"
read -r watcher _ </run/netdev-times-record/watcher
kill -STOP "$watcher"
udp_out 20

fact fault_time "$(now)"
e1000_write 03 interrupt-mask 0xffffffff
stream_out size=1400
wait_until logged "NETDEV WATCHDOG"
kill $!
wait_until ping -c 1 -W 1 "$PEER"
flood
fact tracing_on "$(cat "$INSTANCE/tracing_on")"
try unwatched recorder status
kill -CONT "$watcher"
wait_until logged "not panicking"
try status recorder status
