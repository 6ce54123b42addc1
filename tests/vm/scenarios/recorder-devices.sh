# shellcheck shell=sh
# The watcher on a container host, whose pods all have an eth0. It must sit through a load on
# every queue, and then freeze when the host's eth0, or one queue of it, goes dead.
#: tracing=0
#: peer_nic=e1000
#: format=elf
#: interpreter=sh
#: options=
#: queue=
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh

# on_each_cpu [OPTION]...: senders in the background, whose pids go to $senders.
on_each_cpu() {
	senders=
	for cpu in $(seq 0 $((CPUS - 1))); do
		taskset $((1 << cpu)) traffic udp-send to="$PEER" port=9 count=0 "$@" &
		senders="$senders $!"
	done
}

link_up
start_sinks
[ "$NIC" != igb ] || spread_queues
for container in 1 2 3; do add_container "$container"; done
udp_out 20
# A queue that BQL does not stop never times out, so the stall stays silent.
for limit in /sys/class/net/eth0/queues/tx-*/byte_queue_limits/limit_min; do
	echo 100000 >"$limit"
done
# shellcheck disable=SC2086 # a list
try start recorder start --size 16M $OPTIONS
fact clock "$(sed 's/.*\[\(.*\)\].*/\1/' "$INSTANCE/trace_clock")"
fact netns "$(readlink /proc/self/ns/net | tr -cd 0-9)"
fact ifindex "$(cat /sys/class/net/eth0/ifindex)"

on_each_cpu gap=40000 burst=8
sleep 7
# shellcheck disable=SC2086 # a list
kill $senders
try loaded recorder status
sleep 5
try idle recorder status
fact tx_packets "$(counter eth0 tx_packets)"

on_each_cpu gap=300000 size=333
sleep 1
fact fault_time "$(now)"
case $NIC in
igb) igb_stop_queue "$QUEUE" ;;
vmxnet3) vmxnet3_quiesce ;;
e1000) e1000_write 03 interrupt-mask 0xffffffff ;;
esac
wait_until frozen
wait_until logged "netdev-times-record: frozen"
try status recorder status
