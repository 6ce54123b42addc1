# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: breaking eth0, and saying what a diagnosis should find.

# How long a fault, or its healthy twin, lasts before the dump.
HOLD_SECONDS=5

hold() {
	sleep "$HOLD_SECONDS"
}

# expect_fault CLASS DEVICE [QUEUE]: call just before the fault starts.
expect_fault() {
	fact verdict fault
	fact class "$1"
	fact dev "$2"
	fact queue "${3:-}"
	fact ongoing 1
	fact fault_time "$(now)"
}

expect_clear() {
	fact verdict clear
}

# Tracing on, then some good traffic for the fault to stand out from.
good_start() {
	start_sinks
	start_tracing
	pings 5 "$PEER"
	udp_out 20
	udp_in 20
	sleep 0.1
}

# inject ACTION TARGET [NUMBER]: see faults/inject.c. Needs "#: fault_module=1".
inject() {
	echo "$*" >/sys/module/netdev_faults/parameters/inject
}

# Keep the watchdog's reset from clearing a fault before the dump.
patient_watchdog() {
	inject watchdog eth0 15
}

# lab_up: the fault module's device, lab0 (10.9.0.1), which sends to nobody.
lab_up() {
	sysctl -qw net.ipv6.conf.default.disable_ipv6=1
	inject create lab0
	ip address add 10.9.0.1/24 dev lab0
	ip link set lab0 up
	fact dev lab0
}

# lab_set PARAMETER VALUE: see faults/lab_device.c.
lab_set() {
	echo "$2" >"/sys/module/netdev_faults/parameters/$1"
}

# e1000_write SLOT REGISTER VALUE [OPTION]...: eth0 is in slot 03 and peer0 in 05.
e1000_write() {
	case $2 in
	interrupt-set) e1000_offset=0xc8 ;;
	interrupt-mask) e1000_offset=0xd8 ;;
	rx-control) e1000_offset=0x100 ;;
	tx-control) e1000_offset=0x400 ;;
	esac
	e1000_target="file=$(pci_in_slot "$1")/resource0 value=$3"
	shift 3
	# shellcheck disable=SC2086 # two options
	traffic poke $e1000_target offset="$e1000_offset" "$@"
}

# eth0 stops transmitting. e1000 has its transmitter switched off, and virtio sends to a hub
# where nobody listens.
stop_transmitter() {
	if [ "$NIC" = e1000 ]; then
		e1000_write 03 tx-control 0
	elif [ "$PEER_NIC" = e1000 ]; then
		e1000_write 05 rx-control 0
		# QEMU lets one more batch through, a second after that write.
		sleep 1.5
	else
		basename "$(pci_in_slot 05)"/virtio* >/sys/bus/virtio/drivers/virtio_net/unbind
	fi
}

# poke BAR OFFSET VALUE: write one of eth0's registers.
poke() {
	traffic poke file="$(pci_in_slot 03)/resource$1" offset="$2" value="$3"
}

# igb_stop_queue NUMBER: that transmit queue alone hangs.
igb_stop_queue() {
	poke 0 $((0xe028 + 0x40 * $1)) 0
}

# The device stops, and its driver is not told.
vmxnet3_quiesce() {
	poke 1 0x20 0xcafe0001
}

unplug_cable() {
	ask_host link nic0 down
	wait_until grep -qx 0 /sys/class/net/eth0/carrier
}

plug_cable() {
	ask_host link nic0 up
	wait_until grep -qx 1 /sys/class/net/eth0/carrier
}

# Keep the kernel's own account of a device's queue. Takes the RTNL.
queue_facts() {
	keep "qdisc.$1" tc -s qdisc show dev "$1"
	fact backlog "$(backlog "$1")"
	fact inflight_bytes "$(txq "$1" byte_queue_limits/inflight 2>/dev/null)"
	fact timeouts "$(txq "$1" tx_timeout)"
}

# Move this shell and its future children off CPU 1, where eth0's interrupt runs.
leave_cpu1() {
	read -r leave_pid _ </proc/self/stat
	taskset -p 1 "$leave_pid" >/dev/null
}
