# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The address is on a VLAN of the NIC.
add_vlan 100
use_uplink eth0.100
use_peer_link peer0.100
