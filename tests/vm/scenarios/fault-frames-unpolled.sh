# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The host sends nothing. e1000's interrupts are masked, 100 frames arrive, and 8 s pass.
# After a panic they might have come since. A guest that never panicked rules that out.
#: tracing=0
#? verdict=fault|unknown|clear
#? ending=none: verdict=fault
#? class=irq-lost
#? ongoing=1|None
#? note=eth0 \b10\d\b
#? doubt=eth0
routed_up
# By the end of this, both sides have confirmed their neighbour entries.
check in_far ping -q -c 7 "$HERE"
fact fault_time "$(now)"
e1000_write 03 interrupt-mask 0xffffffff
packets() {
	echo "$(counter eth0 rx_packets) $(counter eth0 tx_packets)"
}
before=$(packets)
in_far ping -q -c 100 -i 0.01 -W 1 "$HERE" >/results/ping || true
check grep -q "100 packets transmitted, 0 packets received" /results/ping
sleep 6
check [ "$(txq eth0 byte_queue_limits/inflight)" = 0 ]
conclude [ "$(packets)" = "$before" ]
