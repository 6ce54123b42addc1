# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The NIC's interrupts no longer arrive.
#? weight=2
#? needs=nic:e1000|e1000e|igb|vmxnet3|ena|mlx5_core|i40e|iavf|ice|bnxt_en|gve
#? place=interrupt
strike() {
	case $NIC in
	e1000*) e1000_write 03 interrupt-mask 0xffffffff ;;
	igb) poke 0 0x1528 0xffffffff ;;
	vmxnet3) for vector in 0 1 2 3; do poke 0 $((8 * vector)) 1; done ;;
	*) nic_fault irq-withheld ;;
	esac
}
