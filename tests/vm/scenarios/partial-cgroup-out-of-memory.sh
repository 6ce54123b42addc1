# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One program's unread sockets use up a cgroup's memory, so the UDP server beside it gets no request.
# A client outside the cgroup still works. It needs a kernel before 6.0: since then a charge from a
# softirq is made with GFP_ATOMIC, which may pass the limit.
#: tracing=0
#? verdict=partial|fault
#? class=limit-reached
#? dev=None|eth0
#? reach=program|service|netns
#? ongoing=1
#? may_follow=app-not-reading
routed_up
make_cgroup 4M
server=$(in_cgroup requests serve-udp port=53 name=resolver)
in_cgroup service udp-ports port=6100 count=100 name=hoarder >/dev/null
start_client
# A socket keeps up to a page in hand, which would do for smaller requests.
in_far requests ask-udp to="$HERE" port=53 size=6000 name=far-resolver >/dev/null
before_fault client far-resolver
flood() {
	in_far traffic udp-send to="$HERE" port=6100 ports=100 size=1400 "$@"
}
flood count=2500 gap=1000
flood count=0 gap=10000 &
sleep 2
after_fault far-resolver
sleep 8
keep memory.stat cat "$CGROUP/memory.stat" "$CGROUP/memory.events"
check [ "$(snmp UdpInErrors)" -gt 0 ]
check kill -0 "$server"
conclude only_victim_waits client
