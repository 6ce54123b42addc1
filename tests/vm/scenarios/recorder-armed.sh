# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The script from "netdev_times arm" freezes on a dead transmitter, on every machine.
#: tracing=0
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
try start recorder --size 1M
udp_in 5 size=300
udp_out 5 size=300
expect_fault tx-not-completing eth0 0
stop_transmitter
udp_out 300 size=1400
is_frozen() {
	recorder status | grep -q '^Frozen'
}
wait_until is_frozen
try status recorder status
