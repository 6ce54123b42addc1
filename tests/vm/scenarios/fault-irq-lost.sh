# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0's interrupt never arrives. form=disabled calls disable_irq() on e1000. form=msix
# (with nic=virtio) sets the function mask behind the kernel's back, so that only the ring
# indexes show it. form=masked sets e1000's own mask, which only the ring shows too.
#: form=disabled
#: fault_module=1
#? form=msix: queue=0|None
link_up
patient_watchdog
good_start
expect_fault irq-lost eth0 0
case $FORM in
disabled) inject disable-irq eth0 "$(irqs_in_slot 03)" ;;
msix) inject mask-msix eth0 ;;
masked) e1000_write 03 interrupt-mask 0xffffffff ;;
esac
received=$(counter eth0 rx_packets)
stream_in
[ "$FORM" = msix ] || stream_out
hold
queue_facts eth0
check [ "$(counter eth0 rx_packets)" = "$received" ]
