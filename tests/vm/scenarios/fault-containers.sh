# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Six containers send through veths called eth0, and the host's eth0 stops. With fault=0 it does not.
#: fault=1
link_up
good_start
for number in 1 2 3 4 5 6; do add_container "$number"; done
stream_out
sleep 1
if [ "$FAULT" = 1 ]; then
	fact netns "$(readlink /proc/self/ns/net | tr -cd 0-9)"
	expect_fault tx-not-completing eth0 0
	e1000_write 03 tx-control 0
else
	expect_clear
fi
hold
