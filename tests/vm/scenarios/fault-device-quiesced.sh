# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's vmxnet3 stops, and no watchdog resets it. With pause=SECONDS, the guest also stands
# still for so long just before the dump.
#: pause=0
#: tracing=0
#: nic=vmxnet3
#: peer_nic=e1000
#? verdict=fault
#? class=tx-not-completing
#? reach=host|device
#? ongoing=1
routed_up
start_client
before_fault client
vmxnet3_quiesce
after_fault client
sleep 9
keep_state
[ "$PAUSE" = 0 ] || pause_guest "$PAUSE"
check unanswered
end_guest unanswered
