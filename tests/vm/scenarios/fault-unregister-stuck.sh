# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 is unbound from its driver while `ethtool -p` holds a reference to it.
#: tracing=0
# The task that waits wakes four times a second, and a running task's stack is not read.
#? ongoing=1|None
link_up
expect_fault unregister-stuck eth0
unbind_in_use
wait_until logged "waiting for eth0 to become free"
sleep 2
