# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The cable is pulled.
#! weight=2
#! needs=nic:e1000|e1000e|igb|vmxnet3|virtio
#! place=link
strike() {
	ask_host link nic0 down
}
