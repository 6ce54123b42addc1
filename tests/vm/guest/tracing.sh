# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: ftrace.

TRACEFS=/sys/kernel/tracing
[ ! -d /sys/kernel/debug/tracing ] || TRACEFS=/sys/kernel/debug/tracing
ALL_EVENTS="irq:irq_handler_entry irq:irq_handler_exit
	irq:softirq_raise irq:softirq_entry irq:softirq_exit napi:napi_poll
	net:netif_receive_skb net:netif_rx skb:skb_copy_datagram_iovec
	net:net_dev_queue net:net_dev_start_xmit net:net_dev_xmit net:net_dev_xmit_timeout
	skb:consume_skb skb:kfree_skb"

# trace_in FOLDER [SYSTEM:EVENT]...: record these events, or all that the charts use
# and this kernel has.
trace_in() {
	[ "$TRACING" = 1 ] || return 0
	trace_folder=$1
	shift
	mkdir -p "$trace_folder"
	echo 0 >"$trace_folder/tracing_on"
	echo "$BUFFER_KB" >"$trace_folder/buffer_size_kb"
	# shellcheck disable=SC2048 # one word for each event
	for trace_event in ${*:-$ALL_EVENTS}; do
		[ $# != 0 ] || [ -d "$TRACEFS/events/${trace_event%:*}/${trace_event#*:}" ] || continue
		echo "$trace_event" >>"$trace_folder/set_event"
	done
	echo 1 >"$trace_folder/tracing_on"
}

# start_tracing [SYSTEM:EVENT]...: in the top instance.
start_tracing() {
	trace_in "$TRACEFS" "$@"
}

stop_tracing() {
	[ "$TRACING" = 1 ] || return 0
	for trace_folder in "$TRACEFS" "$TRACEFS"/instances/*; do
		[ ! -d "$trace_folder" ] || echo 0 >"$trace_folder/tracing_on"
	done
}

# Save each buffer's text and counters. Reading them consumes nothing.
save_traces() {
	save_buffer "$TRACEFS" ""
	for trace_folder in "$TRACEFS"/instances/*; do
		[ ! -d "$trace_folder" ] || save_buffer "$trace_folder" ".${trace_folder##*/}"
	done
}

save_buffer() {
	for trace_cpu in "$1"/per_cpu/cpu*; do
		keep "stats$2.${trace_cpu##*/}" cat "$trace_cpu/stats"
	done
	[ "$TEXT" = 1 ] || return 0
	keep "trace$2" cat "$1/trace"
	if [ -e "$1/snapshot" ] && ! head "$1/snapshot" | grep -q "Snapshot is freed"; then
		keep "snapshot$2" cat "$1/snapshot"
	fi
}

# mark TEXT: a trace_marker line in the top instance.
mark() {
	[ "$TRACING" = 0 ] || echo "$*" >"$TRACEFS/trace_marker"
}
