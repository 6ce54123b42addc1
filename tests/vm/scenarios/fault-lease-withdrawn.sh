# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's only NIC loses its link, and its address and routes go at once, as under a DHCP client.
#: tracing=0
#? verdict=fault
#? class=link-down
#? reach=host|device
#? ongoing=1
routed_up
start_client
before_fault client
unplug_cable
ip address flush dev eth0
after_fault client
sleep 12
check [ -z "$(ip route show)" ]
conclude unanswered
