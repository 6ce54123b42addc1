# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A healthy host with a bond, a listener and a paced fq, for tests that damage copies of its dump.
# A program writes to the log what the watchdog and the driver would say of a hang.
#: tracing=0
#: compress=-c
link_up
make_bond active-backup
in_peer /bin/ip neighbour flush dev peer0 nud permanent
wait_until ping -c 1 -W 1 "$PEER"
good_start
service listen port=80 backlog=5 name=httpd >/dev/null
modprobe dummy numdummies=0
ip link add paced0 up type dummy
ip address add 10.4.0.1/24 dev paced0
tc qdisc add dev paced0 root fq maxrate 8kbit quantum 1514 initial_quantum 1514
traffic udp-send to=10.4.0.2 port=9 count=60 size=1400 gap=0
echo "<4>NETDEV WATCHDOG: eth0 (e1000): transmit queue 0 timed out" >/dev/kmsg
echo "<3>e1000 0000:00:03.0 eth0: Detected Tx Unit Hang" >/dev/kmsg
echo "<3>e1000 0000:00:03.0 eth0: Reset adapter" >/dev/kmsg
check logged "NETDEV WATCHDOG"
expect_clear
hold
fact backlog "$(backlog paced0)"
