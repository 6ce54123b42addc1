# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Of five pods, one is deleted while another has two connections to it. The rest talk to a far host.
#: tracing=0
#? verdict=partial|clear
#? class=peer-silent|neighbour-failed
#? dev=None|eth0
#? reach=peer|netns|program
#? ongoing=1
#? note=10\.244\.0\.15|caller
routed_up
for pod in 1 2 3 4 5; do add_pod "$pod"; done
in_far requests serve port=80 name=far-server >/dev/null
for pod in 2 3 4; do
	in_namespace "pod$pod" requests ask to="$FAR" port=80 keep=2 name="client$pod" >/dev/null
done
server=$(in_namespace pod5 requests serve port=80 name=server)
in_namespace pod1 requests ask to=10.244.0.15 port=80 keep=2 every=0 name=caller >/dev/null
fact netns "$(inode_of pod1)"
before_fault client2 client3 client4 caller
ip link del veth5
kill -KILL "$server"
ip netns del pod5
after_fault caller
sleep 12
keep ss.pod1 in_namespace pod1 ss -tanpio
conclude only_victim_waits client2 client3 client4
