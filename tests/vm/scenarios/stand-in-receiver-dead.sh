# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's NIC stops delivering frames, though its rings have buffers. A dump holds no register,
# so it may name only the silence.
#: nic=ena
#: peer_nic=ena
#: tracing=0
#: memory=384
#: ending=none
#? verdict=fault
#? class=rx-stalled|peer-silent|neighbour-failed
#? queue=
#? ongoing=1
#? busy=1
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/stand_in.sh
stand_in_up routed_up
start_client keep=12
before_fault client
order fault rx-dead 0
order fault rx-dead 1
after_fault client
sleep 13
conclude unanswered
