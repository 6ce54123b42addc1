# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A server with 1,000 threads is stopped, and its 20,000 sockets are full. Needs /bin/crowd.
#: tracing=0
#: memory=1024
#: timeout=1200
link_up
sysctl -qw net.ipv4.udp_mem="100000 100000 100000"
crowd 20000 1000 &
server=$!
until grep -q '^State:.T' "/proc/$server/status"; do sleep 1; done
fact threads "$(awk '$1 == "Threads:" { print $2 }' "/proc/$server/status")"
fact udp "$(awk '$1 == "UDP:" { print $3 }' /proc/net/sockstat)"
hold
