# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The link falls and returns six times, and is up at the dump.
#: tracing=0
link_up
good_start
stream_out
expect_fault link-flapping eth0
for _ in 1 2 3 4 5 6; do
	unplug_cable
	plug_cable
done
fact shows "6 times"
