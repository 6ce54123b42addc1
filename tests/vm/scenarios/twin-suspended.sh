# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client is suspended to idle, with its NIC detached, when an NMI makes it panic.
#: tracing=0
#: ending=nmi
#: cmdline=no_console_suspend
#? verdict=clear
routed_up
start_client
sysctl -qw kernel.unknown_nmi_panic=1
sleep 3
keep_state
check answers_come client
ask_host nmi 12
echo freeze >/sys/power/state
# Only a guest that woke up gets here.
check false
