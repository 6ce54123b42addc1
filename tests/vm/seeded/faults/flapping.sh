# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The link falls and returns again and again.
# QEMU's e1000e does not tell its driver.
#? needs=nic:e1000|igb|vmxnet3|virtio
#? place=link
strike() {
	while ask_host link nic0 down && sleep 3 && ask_host link nic0 up; do sleep 0.5; done &
}
