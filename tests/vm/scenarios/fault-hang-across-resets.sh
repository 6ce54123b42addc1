# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's e1000 loses its interrupts, and four of the watchdog's resets do not bring them back.
#: tracing=0
#? verdict=fault
#? class=reset-stuck|irq-lost|tx-not-completing
#? reach=host|device
#? ongoing=1
routed_up
start_client
# A feed that needs no ARP fills the queue again after each reset, or no watchdog would fire.
stream_out to=239.1.1.1 size=1400
before_fault client
# The gap lets through the interrupt with which a reset starts the search for a link.
e1000_write 03 interrupt-mask 0xffffffff count=0 gap=150000 &
after_fault client
timed_out() {
	[ "$(txq eth0 tx_timeout)" -ge "$1" ]
}
wait_until timed_out 1
fact began_by "$(now)"
for count in 2 3 4; do wait_until timed_out "$count"; done
sleep 4
conclude unanswered
