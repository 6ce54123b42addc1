# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# eth0 loses its interrupts, the watchdog resets it, and a flood follows before the dump.
#: tracing=0
#: panic=0
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
if [ "$PANIC" = 1 ]; then set -- --panic; else set --; fi
check recorder start --dev eth0 --size 1M --no-watch "$@"
udp_out 20
save_results

expect_fault tx-not-completing eth0 0
e1000_write 03 interrupt-mask 0xffffffff
stream_out size=1400
[ "$PANIC" = 0 ] || await_panic
wait_until frozen
kill $!
wait_until ping -c 1 -W 1 "$PEER"
flood
try status recorder status
try again recorder start --dev eth0 --size 1M --no-watch
