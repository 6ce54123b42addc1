# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Traffic, with ftrace never used.
#: tracing=0
link_up
start_sinks
mixed_traffic 5
expect_clear
