# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A reader of trace_pipe took the first few events, leaving the reader pages half consumed.
link_up
start_sinks
start_tracing
mixed_traffic 5
stop_tracing
keep trace-before cat "$TRACEFS/trace"
keep consumed dd if="$TRACEFS/trace_pipe" bs=4000 count=1 2>/dev/null
fact consumed "$(cat "$TRACEFS"/per_cpu/cpu*/stats | awk '/^read events/ { n += $3 } END { print n }')"
