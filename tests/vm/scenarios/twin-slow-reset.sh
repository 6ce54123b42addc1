# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: each reset of an e1000 takes three seconds. A client has come through one of eth0.
# With form=under-way, the dump comes halfway through one of the idle eth1, which might not end.
#: form=over
#: tracing=0
#: extra=e1000
#: fault_module=1
#? form=over: verdict=clear
#? form=under-way: verdict=clear|unknown
#? doubt=eth1|RTNL|rtnl
routed_up
third_nic_up
start_client
inject skip e1000_reset_adaptive 3000
if [ "$FORM" = over ]; then
	ethtool -r eth0
	wait_until none_retransmits
	sleep 3
	conclude answers_come client
fi
keep_state
ethtool -r eth1
wait_until grep -qx 1 /sys/class/net/eth1/carrier
ethtool -r eth1 &
wait_until grep -q e1000_reset "/proc/$!/stack"
sleep 1
check answers_come client
check grep -q e1000_reset "/proc/$!/stack"
echo c >/proc/sysrq-trigger
