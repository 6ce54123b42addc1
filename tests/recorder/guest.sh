# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library for the recorder-* scenarios. guests.py puts the recorder at /recorder.

INSTANCE=$TRACEFS/instances/netdev_times

recorder() {
	"/bin/${INTERPRETER:-sh}" /recorder "$@"
}

# try NAME COMMAND...: keep its output as a result, and its exit status as a fact.
try() {
	try_name=$1 try_status=0
	shift
	"$@" >"/results/$try_name" 2>&1 || try_status=$?
	fact "$try_name" "$try_status"
	# The console is all that a failed scenario leaves.
	sed "s/^/$try_name: /" "/results/$try_name"
}

frozen() {
	grep -qx 0 "$INSTANCE/tracing_on"
}

# Send several times what a 1M buffer holds.
flood() {
	flood_before=$(counter eth0 tx_packets)
	udp_out 20000 gap=1000 burst=20
	fact flooded $(($(counter eth0 tx_packets) - flood_before))
}

# With --panic, the recorder ends the scenario.
await_panic() {
	sleep 40
	check false "the recorder did not panic"
}

# until_status STATUS: wait for `status` to exit with that.
until_status() {
	wait_until status_is "$1"
}

status_is() {
	status_got=0
	recorder status || status_got=$?
	[ "$status_got" = "$1" ]
}

watcher_pid() {
	cut -d' ' -f1 /run/netdev-times-record/watcher
}

# traced TEXT: how many of the buffer's lines have it.
traced() {
	grep -c "$1" "$INSTANCE/trace" || true
}
