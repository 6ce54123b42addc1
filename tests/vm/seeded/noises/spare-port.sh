# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A second NIC has an address, and has never had a cable.
#: extra=e1000
ask_host link nic2 down
modprobe e1000
sleep 0.3
third_nic_up
ip address add 203.0.113.1/24 dev eth1
[ "$VARIANT" != 0 ] || ip route add default via 203.0.113.254 metric 200
