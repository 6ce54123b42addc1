# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The cable is pulled.
#? weight=2
# QEMU's e1000e does not tell its driver.
#? needs=nic:e1000|igb|vmxnet3|virtio
#? place=link
strike() {
	ask_host link nic0 down
}
