# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a receiver spins with SO_BUSY_POLL. The dump catches it inside busy_poll_stop(), where
# the NAPI is scheduled and on no list.
#: tracing=0
#: nic=virtio
#: peer_nic=e1000
#: fault_module=1
#? verdict=clear
leave_cpu1
routed_up
on_cpu 1 requests serve-udp port=53 busy_poll=50 name=trader >/dev/null
in_far requests ask-udp to="$HERE" port=53 name=client >/dev/null
sleep 5
keep_state
check answers_come client
inject catch-busy-poll eth0 1
echo c >/proc/sysrq-trigger
