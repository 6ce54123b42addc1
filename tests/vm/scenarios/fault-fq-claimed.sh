# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's fq is marked as running, and no CPU runs it.
#: tracing=0
#: qdisc=fq
#: fault_module=1
#? verdict=fault
#? class=qdisc-not-run
#? queue=0
#? reach=host|device
#? ongoing=1
routed_up
start_client
before_fault client
inject claim-qdisc eth0
after_fault client
sleep 12
check [ "$(backlog eth0)" -gt 0 ]
conclude unanswered
