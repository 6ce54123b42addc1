# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# TCP flat out in both directions, over a packed virtio ring with event indexes. In QEMU 7.2 such a
# ring may really stall, so the guest measures whether it has.
#: tracing=0
#: nic=virtio
#: nic_options=packed=on
#: peer_nic=e1000
#? class=tx-not-completing|irq-lost|queue-not-woken|rx-stalled|napi-stuck|peer-silent|neighbour-failed
#? ongoing=1
routed_up
fact fault_time "$(now)"
requests offer port=8080 gap=0 name=mirror >/dev/null
in_far requests offer port=8080 gap=0 name=far-mirror >/dev/null
in_far requests download to="$HERE" port=8080 name=upload >/dev/null
requests download to="$FAR" port=8080 name=download >/dev/null
# still and longest count the half seconds in which one of the transfers did not move.
still=0 longest=0 samples=0
while [ "$still" -lt 16 ] && [ "$samples" -lt 30 ] || [ $((still % 16)) != 0 ]; do
	sent=$(answered upload) received=$(answered download)
	sleep 0.5
	if [ "$(answered upload)" = "$sent" ] || [ "$(answered download)" = "$received" ]; then
		still=$((still + 1))
	else
		still=0
	fi
	longest=$((still > longest ? still : longest)) samples=$((samples + 1))
done
fact longest_stall_ms $((longest * 500))
keep_state
if ! answers_come upload download; then
	check [ "$still" -gt 0 ]
	fact verdict fault
elif [ "$longest" -lt 2 ]; then
	fact verdict clear
else
	fact verdict "clear|unknown"
fi
panic_now
