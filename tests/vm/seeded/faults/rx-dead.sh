# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The NIC stops receiving.
#? needs=nic:e1000|e1000e|igb|ena|mlx5_core|i40e|iavf|ice|bnxt_en|gve
#? place=receiver
strike() {
	case $NIC in
	e1000* | igb) e1000_write 03 rx-control 0 ;;
	*) nic_fault rx-dead ;;
	esac
}
