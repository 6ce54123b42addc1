# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The instance "boot" lives in reserved memory. It records traffic, the guest reboots, and
# the dump is of the second boot, which traces only in the top instance. Needs Linux 6.12.
#: cmdline=nokaslr reserve_mem=12M:4096:trace trace_instance=boot@trace
#: reboots=1
link_up
start_sinks
persistent=$TRACEFS/instances/boot
if ! grep -qv '^#' "$persistent/trace"; then
	for event in $ALL_EVENTS; do
		echo "$event" >>"$persistent/set_event"
	done
	echo 1 >"$persistent/tracing_on"
	udp_out 30 size=111
	echo 0 >"$persistent/tracing_on"
	fact earlier.events "$(grep -vc '^#' "$persistent/trace")"
	fact earlier.len 153
	reboot -f
fi
start_tracing
udp_out 10 size=222
sleep 0.1
fact live.len 264
