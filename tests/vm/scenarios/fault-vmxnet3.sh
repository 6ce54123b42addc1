# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# vmxnet3, which has no BQL, stops without a word in the log. Its ring never fills.
#: nic=vmxnet3
#: peer_nic=e1000
link_up
spread_queues
leave_cpu1
good_start
expect_fault tx-not-completing eth0 0
vmxnet3_quiesce
udp_out 100 gap=80000
sleep 2
