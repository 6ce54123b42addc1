# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client opens a connection for each request, and all beyond its gateway goes dark.
#: tracing=0
#? verdict=fault
#? class=peer-silent
#? reach=host|device
#? ongoing=1
routed_up
start_client keep=0 every=250
before_fault client
ip -n peer route add blackhole "$FAR"
after_fault client
sleep 15
check [ "$(ss -Htn state syn-sent | wc -l)" -ge 40 ]
check ping -c 1 -W 2 "$PEER"
conclude unanswered
