# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0's rings wrap, then its interrupts are masked, and then its transmitter stops. A known number
# of packets, each of one descriptor, passes in each stage. peer0 stays healthy.
#: peer_nic=e1000
#: format=elf
#: tracing=0
#: stop=0
link_up
start_sinks
keep features ethtool -K eth0 tx off
keep ring ethtool -g eth0
keep driver ethtool -i eth0
[ "$NIC" != igb ] || spread_queues
for limit in /sys/class/net/eth0/queues/tx-*/byte_queue_limits/limit_min; do
	echo 100000 >"$limit"
done
udp_out 700 gap=500 size=16
udp_in 300 gap=500 size=16
sleep 0.3

case $NIC in
e1000 | e1000e) poke 0 0xd8 0xffffffff ;;
igb) poke 0 0x1528 0xffffffff ;;
vmxnet3) for vector in 0 1 2; do poke 0 $((8 * vector)) 1; done ;;
virtio) for vector in 1 2; do poke 1 $((16 * vector + 12)) 1; done ;;
esac
udp_in 4 size=16
on_cpu 0 traffic udp-send to="$PEER" port=9 count=3 gap=2000 size=16
sleep 0.1

case $NIC in
e1000 | e1000e) poke 0 0x400 0 ;;
igb) igb_stop_queue 0 ;;
vmxnet3) vmxnet3_quiesce ;;
virtio)
	e1000_write 05 rx-control 0
	sleep 1.5
	;;
esac
on_cpu 0 traffic udp-send to="$PEER" port=9 count=5 gap=2000 size=16
fact received_unseen 4
fact sent_unseen 3
fact not_sent 5
