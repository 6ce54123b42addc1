# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: ground truth, and the end of a scenario.

# Only a PC has a second serial line.
FACTS=$(ls /dev/vport* 2>/dev/null || echo /dev/ttyS1)

# fact NAME VALUE: goes out on a serial line at once, so it outlives any panic.
fact() {
	printf '%s=%s\n' "$1" "$2" >"$FACTS"
}

# ask_host ACTION [WORD]...: see _serve() in rig/machine.py. It does not wait.
ask_host() {
	fact host "$*"
}

# now: seconds since boot by the log's clock, which is also the default trace clock.
now() {
	echo "<7>rig: time" >/dev/kmsg
	dmesg | sed -n 's/^\[ *\([0-9.]*\)\] rig: time$/\1/p' | tail -n 1
}

# keep NAME COMMAND...: save a command's output among the results.
keep() {
	keep_name=$1
	shift
	"$@" >"/results/$keep_name"
}

# check COMMAND...: fail the scenario unless the kernel shows what it claims to show.
check() {
	"$@" || {
		echo "rig: check failed: $*" >&2
		exit 1
	}
}

# wait_until COMMAND...: give it a minute.
wait_until() {
	wait_tries=600
	until "$@" >/dev/null 2>&1; do
		wait_tries=$((wait_tries - 1))
		[ "$wait_tries" -gt 0 ] || check "$@"
		sleep 0.1
	done
}

logged() {
	dmesg | grep -q "$1"
}

# Send /results to the host. A later call replaces an earlier one.
save_results() {
	keep dmesg dmesg
	keep interrupts cat /proc/interrupts
	tar -c -C /results . | dd of=/dev/vda bs=1M conv=fsync 2>/dev/null
}

# Panic with tracing as it is, saving nothing more. Works with another CPU stuck.
panic_now() {
	fact panic_time "$(now)"
	echo c >/proc/sysrq-trigger
}

# pause_guest SECONDS: QEMU does not run for so long, and the guest's clocks then jump.
pause_guest() {
	pause_start=$(cut -d. -f1 /proc/uptime)
	ask_host pause "$1"
	until [ "$(cut -d. -f1 /proc/uptime)" -ge $((pause_start + $1)) ]; do sleep 0.1; done
}

# end_guest COMMAND...: end as "#: ending=" says. COMMAND must hold for as long as that takes.
end_guest() {
	case $ENDING in
	sysrq) panic_now ;;
	nmi)
		sysctl -qw kernel.unknown_nmi_panic=1
		ask_host nmi 0
		;;
	hung-task) sysctl -qw kernel.hung_task_panic=1 kernel.hung_task_timeout_secs=5 ;;
	watchdog) sysctl -qw kernel.softlockup_panic=1 ;;
	none) ask_host stop ;;
	esac
	while sleep 0.5; do check "$@"; done
}

# The usual end, which runs when a scenario returns.
finish() {
	if [ "$STOP" = 1 ]; then
		stop_tracing
		save_traces
	fi
	save_results
	end_guest true
}
