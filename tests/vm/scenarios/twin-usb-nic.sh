# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client also has a USB NIC, as a BMC offers, which is up and has sent six packets.
#: tracing=0
#: extra=usb-net
#: modules=xhci_pci cdc_ether
#? verdict=clear
#? not_checked=usb0
routed_up
modprobe -a xhci_pci cdc_ether
wait_until [ -e /sys/class/net/usb0 ]
ip address add 169.254.3.1/24 dev usb0
ip link set usb0 up
wait_until grep -qx 1 /sys/class/net/usb0/carrier
start_client
traffic raw dev=usb0 count=6 gap=100000 hex="ffffffffffff52540000000388b5$(printf %092d 0)"
sleep 10
check [ "$(counter usb0 tx_packets)" = 6 ]
conclude answers_come client
