# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The NIC stops transmitting, on one queue or on all.
#? weight=4
#? place=transmitter
strike() {
	case $NIC in
	e1000*) e1000_write 03 tx-control 0 ;;
	igb) for queue in 0 $((VARIANT > 0)); do igb_stop_queue "$queue"; done ;;
	vmxnet3) vmxnet3_quiesce ;;
	virtio) e1000_write 05 rx-control 0 ;;
	*) nic_fault tx-dead ;;
	esac
}
