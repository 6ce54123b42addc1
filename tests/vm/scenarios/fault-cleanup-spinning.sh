# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A pod's conntrack entries have leaked references, so cleanup_net() spins when the pod is deleted.
# No later namespace can go. The host's own client still works.
#: tracing=0
#: fault_module=1
#: programs=nft
#: modules=crc32c_generic nft_ct
#? verdict=fault|partial|unknown
#? class=unregister-stuck
#? dev=None
#? ongoing=1
#? doubt=cleanup_net
routed_up
modprobe -a crc32c_generic nft_ct
add_pod 1
add_pod 2
start_client
in_namespace pod1 nft "add table ip lab; add chain ip lab out { type filter hook output priority 0; };
	add rule ip lab out ct state new accept"
in_namespace pod1 sh -c 'echo leak conntrack >/sys/module/netdev_faults/parameters/inject'
wait_until in_namespace pod1 ping -c 1 -W 1 "$FAR"
before_fault client
ip netns del pod1
sleep 3
ip netns del pod2
sleep 30
check [ -e /sys/class/net/veth2 ]
conclude answers_come client
