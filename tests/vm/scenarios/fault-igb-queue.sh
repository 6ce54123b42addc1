# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One of igb's four transmit queues hangs while the others carry on.
#: nic=igb
#: peer_nic=e1000
#: cpus=4
link_up
spread_queues
good_start
for cpu in 0 1 2 3; do
	on_cpu "$cpu" traffic udp-send to="$PEER" port=9 count=0 gap=50000 &
done
sleep 1
expect_fault tx-not-completing eth0 2
igb_stop_queue 2
sleep 3
panic_now
