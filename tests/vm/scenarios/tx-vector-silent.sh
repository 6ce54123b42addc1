# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An e1000e's transmitter dies. Its transmit vector goes silent, while its receive vector fires.
#: nic=e1000e
#: peer_nic=e1000
link_up
good_start
interrupts() {
	awk -v name="$1" '$NF == name { print $2 + $3 }' /proc/interrupts
}
stream_in
e1000_write 03 tx-control 0
sleep 0.2
received=$(interrupts eth0-rx-0)
stream_out
sleep 3
check [ "$(interrupts eth0-rx-0)" -gt $((received + 50)) ]
fact tx_irq "$(awk '$NF == "eth0-tx-0" { print $1 + 0 }' /proc/interrupts)"
