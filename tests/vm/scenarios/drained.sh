# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The events were recorded and then consumed: by=pipe reads trace_pipe dry,
# and by=oops lets ftrace_dump_on_oops print them to the log before kdump starts.
#: by=pipe
#: cmdline=crash_kexec_post_notifiers
link_up
start_sinks
start_tracing net:net_dev_queue net:net_dev_xmit net:netif_receive_skb skb:consume_skb
mixed_traffic 5
stop_tracing
keep trace-before cat "$TRACEFS/trace"
fact events_before "$(grep -vc '^#' /results/trace-before)"
if [ "$BY" = pipe ]; then
	timeout 3 cat "$TRACEFS/trace_pipe" >/dev/null || true
	check [ "$(grep -vc '^#' "$TRACEFS/trace")" = 0 ]
else
	sysctl -qw kernel.ftrace_dump_on_oops=1
	save_results
	panic_now
fi
