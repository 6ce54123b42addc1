# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A program reads one queue through an AF_XDP socket, and is then stopped. Its receive ring fills,
# unless that has more room than it has frames; then its fill ring runs empty.
#: nic=i40e
#: peer_nic=ena
#: tracing=0
#: memory=384
#: ending=none
#: zero_copy=0
#: ring=64
#: timeout=120
#? verdict=fault|partial
#? class=app-not-reading
#? task=balancer
#? queue=
#? busy=1
#? at=reading: verdict=clear
#? at=stopped ring=64: shows=its receive ring is full: rx 64 of 64
#? at=stopped ring=2048: shows=its fill ring is empty: rx 1024 of 2048, fill 0 of 1024
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/stand_in.sh
stand_in_up
READER=$(xsk receive dev=eth0 queue="$QUEUE" frames=1024 ring="$RING" zero_copy="$ZERO_COPY" \
	name=balancer)
fact pid "$READER"
wait_until test -s /run/balancer.answered
stream_in gap=10000 burst=10
wait_until answers_come balancer
sleep 2
check answers_come balancer
take_dump reading

fact fault_time "$(now)"
kill -STOP "$READER"
after_fault balancer
sleep 5
check unanswered
take_dump stopped
