# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# igb's PCI command register is cleared. The watchdog's reset cannot bring it back.
#: nic=igb
#: peer_nic=e1000
link_up
good_start
expect_fault device-lost eth0
printf '\0\0' | dd of="$(pci_in_slot 03)/config" bs=1 seek=4 conv=notrunc 2>/dev/null
stream_out
wait_until logged "Reset adapter"
sleep 8
panic_now
