# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 is unbound from its driver while `ethtool -p` holds a reference to it.
#: tracing=0
link_up
expect_fault unregister-stuck eth0
unbind_in_use
wait_until logged "waiting for eth0 to become free"
sleep 2
