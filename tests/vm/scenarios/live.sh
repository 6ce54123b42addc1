# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# crash reads this kernel while it runs: under load, with sockets, devices and namespaces coming
# and going, and then with a dead transmitter. trace-cmd brings libtraceevent along.
#: programs=crash trace-cmd
#: memory=2560
#: timeout=1500
#: tracing=0
#: fault_module=1
#: rounds=3
link_up
start_sinks
inject watchdog eth0 600
churn() {
	until [ -e /tmp/quiet ]; do
		add_namespace passing
		ip link add passing0 type veth peer name eth0 netns passing
		ip link set passing0 up
		traffic tcp-receive port=6000 >/dev/null
		traffic tcp-send to=127.0.0.1 port=6000 count=3
		ip link delete passing0
		ip netns delete passing
		sleep 0.2
	done
}
mkdir -p /usr/bin /var/tmp
ln -s /bin/busybox /usr/bin/strings
mkfifo /tmp/commands
HOME=/tmp crash -s --no_scroll /live/vmlinux /proc/kcore </tmp/commands &
reader=$!
exec 3>/tmp/commands

# ask NAME COMMAND: the answer is in /results/NAME when this returns.
ask() {
	printf '%s > /results/%s\nsys > /tmp/done-%s\n' "$2" "$1" "$1" >&3
	until [ -s "/tmp/done-$1" ]; do
		check kill -0 "$reader"
		sleep 0.2
	done
}
ask extend "extend /live/netdev_times.so"
tcp_out 0 size=8000 gap=20000 &
tcp_in 0 size=8000 gap=20000 &
stream_out size=1400
churn &
for round in $(seq "$ROUNDS"); do
	for view in summary state sockets diagnose; do
		ask "$view.$round" "netdev_times $view json"
	done
done
touch /tmp/quiet

expect_fault tx-not-completing eth0 0
e1000_write 03 tx-control 0
hold
ask hung.json "netdev_times diagnose json"
ask hung "netdev_times diagnose"
kill "$reader"
rm -r /live
