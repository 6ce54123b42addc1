# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: beside good traffic, a trickle for a closed port and of an unknown protocol.
link_up
good_start
expect_clear
stream_in
stream_out
stream_in port=4444 gap=200000
in_peer traffic raw dev=peer0 count=0 gap=200000 \
	hex="52540000000152540000000288b5$(printf %092d 0)" &
hold
queue_facts eth0
