# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# No recorder: the kernel's command line, from docs/recorder.md, starts the tracing.
#: tracing=0
link_up
start_sinks
udp_out 20 size=333
sleep 0.2
echo 0 >"$TRACEFS/tracing_on"
keep events cat "$TRACEFS/set_event"
keep trigger cat "$TRACEFS/events/net/net_dev_xmit_timeout/trigger"
# A kernel hands the parameters that it does not know to init, as variables.
fact unknown_trigger "${trace_trigger:-}"
fact buffer_kb "$(cat "$TRACEFS/buffer_size_kb")"
