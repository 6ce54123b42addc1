# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Frames keep coming, but the receive ring is no longer refilled.
# form=missed: on the lab device, which counts them in rx_missed_errors.
# form=ring: on virtio_net (pass nic=virtio), where the ring's indexes show it.
#: form=missed
#: peer_nic=e1000
#: fault_module=1
# The trace stops some time before the dump, and nothing dates a count of missed frames.
#? ongoing=1|None
#? form=missed: verdict=fault|unknown
#? form=missed: doubt=lab0
if [ "$FORM" = missed ]; then
	device=lab0
	lab_up
	traffic udp-receive port=9 name=sink >/dev/null
	start_tracing
	lab_set receive 1
	sleep 2
	expect_fault rx-stalled lab0
	# Only a counter shows it, and nothing dates that.
	fact may_be_unknown 1
	lab_set refill 0
else
	device=eth0
	link_up
	good_start
	stream_in gap=4000
	sleep 2
	expect_fault rx-stalled eth0
	inject skip try_fill_recv
fi
sleep 2
received=$(counter "$device" rx_packets)
hold
fact rx_packets "$received"
fact rx_missed "$(counter "$device" rx_missed_errors)"
check [ "$(counter "$device" rx_packets)" = "$received" ]
