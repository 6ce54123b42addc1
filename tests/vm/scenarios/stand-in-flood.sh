# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a stand-in device under a flood, until the panic. The device goes on after it.
#: nic=ena
#: peer_nic=ena
#: tracing=0
#? verdict=clear
#? busy=1
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/stand_in.sh
stand_in_up
start_flood
sleep 3
panic_now
