# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An IPv6 server's link is bounced, and by then its neighbour has taken its address.
#: tracing=0
#? verdict=fault
#? class=blocked-here
#? hop=address
#? reach=service|host
#? ongoing=1
#? why=fd00::1 port=80 netns=host
link_up
ipv6_up
echo hello >/tmp/index.html
httpd -p '[::]:80' -h /tmp
check in_peer wget -q -O /dev/null 'http://[fd00::1]/'
fact fault_time "$(now)"
sysctl -qw net.ipv6.conf.eth0.accept_dad=1
ip link set eth0 down
ip -n peer address add fd00::1/64 dev peer0 nodad
ip link set eth0 up
ip address add fd00::1/64 dev eth0
wait_until sh -c '/bin/ip address show dev eth0 | grep -q dadfailed'
sleep 8
modprobe -qa tcp_diag udp_diag
conclude true
