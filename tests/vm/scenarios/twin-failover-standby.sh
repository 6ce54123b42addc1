# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client runs on net_failover's primary, and the virtio standby has no carrier.
#: tracing=0
#: extra=standby
#? verdict=clear
ask_host link nic2 down
routed_up
ip address flush dev eth0
modprobe virtio_net
wait_until [ -e /sys/class/net/eth0/master ]
master=$(basename "$(readlink /sys/class/net/eth0/master)")
configure "$master"
for lower in "/sys/class/net/$master"/lower_*; do
	[ "${lower##*_}" = eth0 ] || standby=$lower
done
start_client
sleep 8
check grep -qx 0 "$standby/carrier"
conclude answers_come client
