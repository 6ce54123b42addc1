# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: e1000's online self-test holds the RTNL for four seconds, while a client works and two
# tasks wait. One test has ended, and the dump comes halfway through the next, which might not.
#: tracing=0
#? verdict=clear|unknown
#? doubt=RTNL|rtnl
routed_up
start_client
ethtool -t eth0 online >/results/self-test || true
check grep -q "test result" /results/self-test
keep_state
ethtool -t eth0 online >/dev/null &
holder=$!
wait_until grep -q e1000_diag_test "/proc/$holder/stack"
for _ in 1 2; do /bin/ip link show >/dev/null & done
sleep 1.2
check answers_come client
check grep -q e1000_diag_test "/proc/$holder/stack"
echo c >/proc/sysrq-trigger
