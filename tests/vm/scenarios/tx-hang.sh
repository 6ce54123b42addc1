# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 stops transmitting: a few packets stay in the driver and the rest in the qdisc.
# e1000 has its transmitter switched off. virtio sends to a hub where nobody listens.
#: peer_nic=e1000
#: stuck=96
link_up
start_sinks
if [ "$NIC" = e1000 ]; then
	# Room for six of the 242-byte frames in the driver, whatever BQL has learnt so far.
	echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_max
	echo 1400 >/sys/class/net/eth0/queues/tx-0/byte_queue_limits/limit_min
	pings 2 "$PEER"
else
	STUCK=$((STUCK + 256))
fi
start_tracing
pings 4 "$PEER"
tcp_in 4
udp_out 20 name=sender
sleep 0.1

expect_fault tx-not-completing eth0 0
if [ "$NIC" = e1000 ]; then
	e1000_write 03 tx-control 0
else
	e1000_write 05 rx-control 0
	# QEMU lets one more batch through, a second after that write.
	sleep 1.5
fi
udp_out "$STUCK" gap=$((4000000 / STUCK)) name=sender
sleep 0.3

fact stuck "$STUCK"
queue_facts eth0
fact in_driver $((STUCK - $(backlog eth0)))
check [ "$(backlog eth0)" -gt 0 ]
