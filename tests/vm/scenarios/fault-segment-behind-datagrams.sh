# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A dead queue's ring begins with datagrams, which carry no time, and a slow sender keeps trans_start
# fresh. The hypervisor takes the dump, so only a SYN further down the ring dates the stall.
#: nic=vmxnet3
#: peer_nic=e1000
#: tracing=0
#: ending=none
#? shows=TCP sent its first packet in the ring
link_up
spread_queues
leave_cpu1
good_start
expect_fault tx-not-completing eth0 0
vmxnet3_quiesce
udp_out 3
traffic udp-send to="$PEER" port=9 count=0 gap=100000 &
traffic tcp-send to="$PEER" port=5001 count=1 &
sleep 6
