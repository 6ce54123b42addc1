# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Traffic under another trace clock.
#: clock=counter
link_up
start_sinks
echo "$CLOCK" >"$TRACEFS/trace_clock"
fact clock "$CLOCK"
start_tracing
mixed_traffic 5
