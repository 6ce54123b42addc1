# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A stock NIC's transmitter dies (form=dead), or its interrupts are masked in the device
# (form=masked). The dump comes before any watchdog can reset it.
#: form=dead
#: tracing=0
#: peer_nic=e1000
link_up
case $NIC in igb | vmxnet3) spread_queues ;; esac
good_start
case $FORM in
dead) expect_fault tx-not-completing eth0 0 ;;
masked) expect_fault irq-lost eth0 0 ;;
esac
case $FORM.$NIC in
dead.e1000*) e1000_write 03 tx-control 0 ;;
dead.igb) igb_stop_queue 0 ;;
dead.vmxnet3) vmxnet3_quiesce ;;
dead.virtio)
	e1000_write 05 rx-control 0
	# QEMU lets one more batch through, a second after that write.
	sleep 1.5
	;;
masked.e1000*) e1000_write 03 interrupt-mask 0xffffffff ;;
# igb's own timer enables its interrupts again.
masked.igb) on_cpu 1 traffic poke file="$(pci_in_slot 03)/resource0" offset=0x1528 value=0xffffffff ;;
masked.vmxnet3) for vector in 0 1 2 3; do poke 0 $((8 * vector)) 1; done ;;
esac
on_cpu 0 traffic udp-send to="$PEER" port=9 count=40 gap=2000
sleep 1.5
panic_now
