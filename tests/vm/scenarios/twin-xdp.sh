# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a server whose native XDP program lets everything pass.
#: tracing=0
#: nic=virtio
#: peer_nic=e1000
#? verdict=clear
#? not_checked=XDP
#? why=port=80 netns=host
#? why_result=unknown
routed_up
probe xdp dev=eth0 verdict=2 >/dev/null
start_server
sleep 6
conclude answers_come client
