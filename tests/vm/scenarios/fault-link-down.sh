# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# form=cable: the cable is pulled while an application keeps sending.
# form=lacp: an 802.3ad bond wants two links, and its live port has no partner.
#: form=cable
#: tracing=0
link_up
good_start
if [ "$FORM" = cable ]; then
	expect_fault link-down eth0
	stream_out
	sleep 0.5
	unplug_cable
else
	expect_fault link-down bond0
	make_bond 802.3ad min_links 2
	stream_out
fi
hold
