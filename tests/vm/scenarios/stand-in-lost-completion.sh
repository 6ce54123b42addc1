# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An ENA loses one completion, and its queue works on. The driver logs that after five seconds.
#: nic=ena
#: peer_nic=ena
#: tracing=0
#: memory=384
#: ending=none
#? verdict=clear|unknown
#? doubt=completed.on.time
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/stand_in.sh
stand_in_up
send_numbered 200
start_fault completion-lost
send_numbered 40 gap=200000
wait_until logged "wasn't completed on time"
