# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The buffer fills with overwrite off, so it is the newest events that are lost.
#: buffer_kb=32
link_up
start_sinks
echo 0 >"$TRACEFS/options/overwrite"
start_tracing
mixed_traffic 25
check grep -q '^dropped events: [1-9]' "$TRACEFS/per_cpu/cpu1/stats"
