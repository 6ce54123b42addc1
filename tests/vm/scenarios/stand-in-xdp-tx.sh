# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An XDP program sends every frame back. Then the ring that it sends on stops.
#: nic=i40e
#: peer_nic=ena
#: tracing=0
#: memory=384
#: ending=none
#? verdict=fault
#? class=tx-not-completing
#? queue=None
#? shows=XDP's ring xdp-1
#? busy=1
#? at=reflecting: verdict=clear
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/stand_in.sh
stand_in_up
xsk reflect dev=eth0 >/dev/null
received() { ip netns exec peer cat /sys/class/net/peer0/statistics/rx_packets; }
before=$(received)
stream_in
sleep 3
check [ "$(received)" -gt $((before + 20)) ]
take_dump reflecting

# XDP's rings are among the device's queues that follow the stack's.
fact fault_time "$(now)"
for number in $(seq $((QUEUE + 1)) 15); do order fault tx-dead "$number"; done
sleep 5
take_dump dead
